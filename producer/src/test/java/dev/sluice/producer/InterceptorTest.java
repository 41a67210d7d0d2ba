package dev.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.testkit.KafkaExtension;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
@Timeout(120)
class InterceptorTest {
    private final String queue = "q-" + UUID.randomUUID();
    private final TaskType<byte[]> type = TaskType.bytes(queue, null);
    private final Task<byte[]> task = type.task(new byte[1]);
    private final Publisher.Builder builder;

    @AutoClose
    private final Cluster cluster;

    InterceptorTest(KafkaConnection kafka) {
        builder = Publisher.builder(kafka);
        cluster = new Cluster(kafka);
        cluster.topics().ensureQueue(queue, 1);
    }

    @Test
    void everyWayToPublishPassesThemInOrderOnTheCallersThread() {
        String caller = Thread.currentThread().getName();
        builder.intercept((task, next) ->
                        next.publish(task.header("by", Thread.currentThread().getName())))
                .intercept((task, next) -> next.publish(task.header("by", "second")));
        try (var publisher = builder.connect()) {
            var unused = publisher.tryPublish(task);
            publisher.publish(task).join();
            publisher.call(task, String.class).cancel(false);
        }

        assertThat(cluster.read(queue))
                .hasSize(3)
                .allSatisfy(record -> assertThat(record.headers().headers("by"))
                        .map(header -> new String(header.value(), StandardCharsets.UTF_8))
                        .containsExactly(caller, "second"));
    }

    @Test
    void oneThatThrowsRefusesTheTaskAndEndsItsCall() {
        var refusal = new IllegalStateException("no tenant");
        var result = new AtomicReference<CompletionStage<?>>();
        builder.intercept((task, next) -> {
            next.result().ifPresent(result::set);
            throw refusal;
        });
        try (var publisher = builder.connect()) {
            assertThatThrownBy(() -> publisher.publish(task).join()).isSameAs(refusal);
            assertThat(result).hasNullValue();
            assertThatThrownBy(() -> publisher.call(task, String.class).join()).isSameAs(refusal);
            assertThat(result.get()).isCompletedExceptionally();
        }

        assertThat(cluster.read(queue)).isEmpty();
    }

    @Test
    void aCallThatIsNotPassedOnDoesNotWaitForEver() {
        var made = new Receipt("dropped", queue, 0, 0);
        try (var publisher = builder.intercept((task, next) -> CompletableFuture.completedFuture(made))
                .connect()) {
            assertThat(publisher.publish(task).join()).isSameAs(made);
            assertThatThrownBy(publisher.call(task, String.class)::join)
                    .hasMessageContaining("an interceptor did not pass the task on");
        }
    }

    @Test
    void aCallOutlivesAFailureThatAnInterceptorMends() throws Exception {
        cluster.limit(queue, 2_000);
        var mended = new CompletableFuture<Receipt>();
        builder.maxTaskBytes(100_000)
                .intercept((large, next) -> next.publish(large)
                        .exceptionallyCompose(error -> next.publish(task.id("small")))
                        .whenComplete((receipt, error) -> mended.complete(receipt)));
        CompletableFuture<String> result;
        try (var publisher = builder.connect()) {
            result = publisher.call(type.task(new byte[3_000]), String.class);

            assertThat(mended.join().id()).isEqualTo("small");
        }

        assertThatThrownBy(result::join).hasMessageContaining("task \"small\", which may still run");
        assertThat(cluster.read(queue))
                .map(record -> TaskHeaders.text(record.headers(), TaskHeaders.TRACK))
                .containsExactly("1");
    }
}
