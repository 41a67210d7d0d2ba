package dev.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
@Timeout(value = 120, threadMode = ThreadMode.SEPARATE_THREAD)
class ContinuationsTest {
    private static final Task<byte[]> TASK = TaskType.bytes("continued", null).task(new byte[100]);

    @Test
    void mayPublishJoinAndFlushWhileTheBufferIsFull(KafkaConnection kafka) {
        try (var publisher = Publisher.builder(kafka).bufferBytes(5_000).connect()) {
            List<CompletableFuture<Long>> futures = IntStream.range(0, 300)
                    .mapToObj(n -> publisher.publish(TASK).thenApply(first -> {
                        var second = publisher.publish(TASK).thenApply(Receipt::offset);
                        publisher.flush();
                        return second.join();
                    }))
                    .toList();

            assertThat(futures).map(CompletableFuture::join).hasSize(300).allMatch(offset -> offset >= 0);
        }
    }

    @Test
    void mayCloseThePublisher(KafkaConnection kafka) {
        try (var publisher = Publisher.connect(kafka)) {
            assertThat(publisher.publish(TASK).thenRun(publisher::close)).succeedsWithin(Duration.ofMinutes(1));
        }
    }

    @Test
    void haveAllRunOnceFlushReturns(KafkaConnection kafka) {
        try (var publisher = Publisher.connect(kafka)) {
            var futures = IntStream.range(0, 20_000)
                    .mapToObj(n -> publisher.publish(TASK).thenApply(Receipt::id))
                    .toList();
            publisher.flush();

            assertThat(futures).allMatch(CompletableFuture::isDone);
        }
    }
}
