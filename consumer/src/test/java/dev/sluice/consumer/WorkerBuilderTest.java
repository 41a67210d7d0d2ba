package dev.sluice.consumer;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class WorkerBuilderTest {
    private static final TaskType<byte[]> SEND = TaskType.bytes("mail", "send");

    @Test
    void aBadValueIsRefusedAtOnce() {
        refuses(builder -> builder.concurrency(0), "concurrency must be at least 1, but was 0");
        refuses(builder -> builder.timeout(Duration.ZERO), "timeout must be at least 1ms, but was 0ms");
        refuses(builder -> builder.retry(RetryPolicy.defaults().maxAttempts(0)), "max attempts must be at least 1");
        refuses(builder -> builder.group("a b"), "a group name must be made of");
        refuses(builder -> builder.queue("mail", queue -> queue.rate(Double.NaN)), "rate must be between");
        refuses(builder -> builder.handleBatch(SEND, 0, Duration.ZERO, batch -> {}), "batch size must be at least 1");
    }

    @Test
    void aTypeHasOneHandler() {
        refuses(builder -> handling(handling(builder)), "task type mail/send already has a handler");
    }

    @Test
    void aQueueWithNoHandlerIsRefusedBeforeConnecting() {
        refuses(Worker.Builder::start, "a worker needs at least one handler");
        refuses(builder -> handling(builder).queues(List.of("male")).start(), "no handler is for queue male");
        refuses(
                builder -> handling(builder)
                        .queue("male", queue -> queue.weight(2))
                        .start(),
                "no handler is for queue male");
    }

    private static Worker.Builder handling(Worker.Builder builder) {
        return builder.handle(SEND, (payload, task) -> {});
    }

    private static void refuses(Consumer<Worker.Builder> setting, String message) {
        Worker.Builder builder = Worker.builder(KafkaConnection.to("never-used"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> setting.accept(builder))
                .withMessageStartingWith(message);
    }
}
