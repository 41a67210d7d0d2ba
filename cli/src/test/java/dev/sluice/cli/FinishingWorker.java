package dev.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.serialization.Serdes;

/** A worker called {@code leaver} that has started a task of the queue and is stopping. Closing it ends the task. */
public final class FinishingWorker implements AutoCloseable {
    private final CountDownLatch release = new CountDownLatch(1);
    private final Worker worker;

    public FinishingWorker(KafkaConnection kafka, String queue) throws InterruptedException {
        var started = new CountDownLatch(1);
        worker = Worker.builder(kafka.with("client.id", "leaver"))
                .drainTimeout(Duration.ofMinutes(5))
                .handle(TaskType.serde(queue, null, Serdes.String()), (text, task) -> {
                    started.countDown();
                    release.await();
                })
                .start();
        assertThat(started.await(1, TimeUnit.MINUTES)).isTrue();
        new Thread(worker::close).start();
    }

    @Override
    public void close() {
        release.countDown();
        worker.close();
    }
}
