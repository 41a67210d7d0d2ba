package dev.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class PublishInterceptorsTest {
    @Test
    @SuppressWarnings("try") // The worker only has to run.
    void theHandlerSeesTheUserAndTheAuditTheId(KafkaConnection kafka) {
        var type = TaskType.json("intercepted", "note", String.class);
        var audited = new CompletableFuture<String>();
        var user = new CompletableFuture<String>();
        try (var publisher = PublishInterceptors.connect(kafka, () -> "ada", audited::complete);
                var worker = Worker.builder(kafka)
                        .handle(
                                type,
                                (note, task) -> user.complete(new String(
                                        task.headers().lastHeader("user").value(), UTF_8)))
                        .start()) {
            String id = publisher.publish(type.task("hello")).join().id();

            assertThat(audited).isCompletedWithValue(id);
            assertThat(user).succeedsWithin(Duration.ofMinutes(2)).isEqualTo("ada");
        }
    }
}
