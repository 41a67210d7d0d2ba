package dev.sluice.spring;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** The worker's health, in Actuator's terms. */
record WorkerHealth(WorkerLifecycle lifecycle) implements HealthIndicator {
    @Override
    public Health health() {
        return lifecycle
                .health()
                .map(worker -> Health.status(
                                !worker.live() ? Status.DOWN : worker.ready() ? Status.UP : Status.OUT_OF_SERVICE)
                        .withDetail("problems", worker.problems())
                        .withDetail("overloaded", worker.overloaded())
                        .withDetail("concurrency", worker.concurrency())
                        .withDetail("busySlots", worker.busySlots())
                        .withDetail("partitions", worker.partitions().size()))
                .orElseGet(() -> Health.unknown().withDetail("worker", "not running"))
                .build();
    }
}
