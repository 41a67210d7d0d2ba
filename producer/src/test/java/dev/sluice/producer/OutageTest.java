package dev.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.common.SluiceException;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.testkit.EmbeddedBroker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class OutageTest {
    private static final Task<byte[]> TASK =
            TaskType.bytes("outage", null).task(new byte[4_000]).key("k");

    @Test
    void aFullBufferRefusesOrWaitsAndIsStoredWhenKafkaReturns() throws Exception {
        try (var broker = EmbeddedBroker.builder().start();
                var publisher = Publisher.builder(broker.connection())
                        .bufferBytes(10_000)
                        .connect()) {
            publisher.publish(TASK).join();
            broker.stop();

            var first = publisher.tryPublish(TASK);
            // Long enough for Kafka's client to find every broker gone.
            await().during(Duration.ofSeconds(2)).until(() -> !first.isDone());
            var second = publisher.tryPublish(TASK);
            assertThatThrownBy(() -> publisher.tryPublish(TASK).join()).isInstanceOf(BufferFullException.class);
            var third = new FutureTask<CompletableFuture<Receipt>>(() -> publisher.publish(TASK));
            Thread waiting = new Thread(third);
            waiting.start();
            await().until(() -> waiting.getState() == Thread.State.WAITING);
            assertThat(third).isNotDone();
            assertThat(first).isNotDone();
            broker.restart();

            assertThat(first.join().offset()).isEqualTo(1);
            assertThat(second.join().offset()).isEqualTo(2);
            assertThat(third.get().join().offset()).isEqualTo(3);
        }
    }

    @Test
    void tryPublishTakesTheFirstTasksOfAQueueWhileKafkaIsAway() {
        try (var broker = EmbeddedBroker.builder().start();
                var publisher = Publisher.connect(broker.connection())) {
            broker.stop();

            var receipts =
                    List.of(publisher.tryPublish(TASK), publisher.tryPublish(TASK.track()), publisher.tryPublish(TASK));
            assertThat(receipts).noneMatch(CompletableFuture::isDone);
            broker.restart();
            publisher.flush();

            assertThat(receipts).map(receipt -> receipt.getNow(null).offset()).containsExactly(0L, 1L, 2L);
        }
    }

    @Test
    void aTaskThatKafkaNeverAnswersFailsInOneLineAndGivesItsRoomBack() {
        try (var broker = EmbeddedBroker.builder().start()) {
            var impatient =
                    broker.connection().with("request.timeout.ms", 4_000).with("delivery.timeout.ms", 4_000);
            try (var publisher = Publisher.builder(impatient).bufferBytes(5_000).connect()) {
                // A busy machine can miss so short a timeout with the broker up.
                await().atMost(Duration.ofMinutes(2))
                        .ignoreExceptions()
                        .until(() -> publisher.publish(TASK).join() != null);
                broker.stop();

                assertThatThrownBy(publisher.publish(TASK.id("lost"))::join)
                        .cause()
                        .isInstanceOf(SluiceException.class)
                        .hasMessageStartingWith("cannot publish task lost to outage: ")
                        .hasMessageContaining("may or may not have it")
                        .hasMessageNotContaining("\n");
                var next = publisher.tryPublish(TASK);
                broker.restart();
                publisher.flush();
                assertThat(next).isDone();
            }
        }
    }

    @Test
    void anInterruptEndsACloseThatWaitsForKafka() throws Exception {
        try (var broker = EmbeddedBroker.builder().start()) {
            var patient = broker.connection()
                    .with("delivery.timeout.ms", 3_600_000)
                    .with("metadata.recovery.strategy", "none");
            var publisher = Publisher.connect(patient);
            publisher.publish(TASK).join();
            broker.stop();
            var unanswered = publisher.publish(TASK);

            var close = new FutureTask<>(publisher::close, true);
            Thread closing = new Thread(close);
            closing.start();
            await().until(() -> closing.getState() == Thread.State.WAITING);
            closing.interrupt();
            closing.join();

            assertThatThrownBy(close::get).hasMessageContaining("interrupted");
            assertThatThrownBy(unanswered::join).hasMessageContaining("closed before Kafka answered");
        }
    }
}
