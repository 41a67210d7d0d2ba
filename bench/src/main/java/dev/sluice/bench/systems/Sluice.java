package dev.sluice.bench.systems;

import dev.sluice.bench.workload.Job;
import dev.sluice.bench.workload.Jobs;
import dev.sluice.bench.workload.Tally;
import dev.sluice.bench.workload.Workload;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;

/** Sluice through its public API, with metrics on and no tuning. */
final class Sluice {
    private Sluice() {}

    static AutoCloseable consume(Setup setup, Tally tally) {
        Workload workload = setup.workload();
        Worker.Builder worker = Worker.builder(KafkaConnection.to(setup.bootstrapServers()))
                .group(setup.group())
                .concurrency(workload.concurrency())
                .ordering(workload.ordered() ? Ordering.KEY : Ordering.NONE)
                .metrics(new SimpleMeterRegistry());
        if (workload == Workload.JSON) {
            worker.handle(TaskType.json(setup.topic(), null, Job.class), (job, task) -> tally.handle(job));
        } else {
            worker.handle(TaskType.bytes(setup.topic(), null), (json, task) -> tally.handle(json));
        }
        return worker.start();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tally has each outcome.
    static AutoCloseable publish(Setup setup, Tally tally) {
        TaskType<Job> type = TaskType.json(setup.topic(), "job", Job.class);
        return new Loops(1, tally, open -> {
            Jobs jobs = new Jobs(setup.workload(), tally.total());
            try (Publisher publisher = Publisher.builder(KafkaConnection.to(setup.bootstrapServers()))
                    .metrics(new SimpleMeterRegistry())
                    .connect()) {
                tally.start();
                while (jobs.hasNext() && open.getAsBoolean()) {
                    Job job = jobs.next();
                    publisher
                            .publish(type.task(job).key(job.orderingKey()))
                            .whenComplete((receipt, error) -> tally.settle(error));
                }
            }
        });
    }
}
