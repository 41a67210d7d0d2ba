package dev.sluice.acceptance.scaling;

import dev.sluice.acceptance.processes.Journal;
import dev.sluice.acceptance.processes.Settings;
import dev.sluice.acceptance.processes.Stubborn;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import java.nio.file.Path;
import java.time.Duration;

/** A worker process of a scaling run. Only its drain time differs from the defaults. */
final class ScalingWorker {
    static final TaskType<Work> WORK = TaskType.json("scaling", "work", Work.class);
    static final String READY = "the worker is ready";

    record Work(int number, long millis) {}

    private ScalingWorker() {}

    /** Takes a file of Kafka settings, a journal and the drain time. */
    public static void main(String[] args) throws Exception {
        var journal = new Journal(Path.of(args[1]));
        Worker worker = Worker.builder(KafkaConnection.of(Settings.load(args[0])))
                .drainTimeout(Duration.parse(args[2]))
                .handle(WORK, journal.recording(Work::number, (work, task) -> Stubborn.sleep(work.millis())))
                .start();
        while (!worker.health().ready()) {
            Thread.sleep(100);
        }
        System.out.println(READY);
        worker.awaitTermination();
    }
}
