package dev.sluice.testkit.internal.memory;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.internal.engine.ManualEngine;
import dev.sluice.consumer.internal.threads.Supervisor;
import dev.sluice.consumer.internal.wiring.WorkerPlan;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A worker that moves only on its caller's thread, from one instant at which something is due to the next. */
public final class MemoryWorker implements Supervisor {
    private final FakeClock clock;
    private final ManualEngine engine;
    private final Map<String, MemoryFleet> fleets = new LinkedHashMap<>();
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile @Nullable SluiceException stopped;

    public MemoryWorker(WorkerPlan plan, FakeClock clock, ManualEngine.Successes successes) {
        this.clock = clock;
        engine = new ManualEngine(plan.concurrency(), clock, this, successes);
        MeterRegistry metrics = Objects.requireNonNullElseGet(plan.metrics(), CompositeMeterRegistry::new);
        for (WorkerPlan.Queue queue : plan.queues()) {
            fleets.put(queue.fleet().queue(), new MemoryFleet(queue, engine.engine(), clock, metrics));
        }
    }

    /** Null for a queue that it does not serve. */
    public @Nullable MemoryFleet fleet(String queue) {
        return fleets.get(queue);
    }

    public Collection<MemoryFleet> fleets() {
        return fleets.values();
    }

    public void runFor(Duration time) {
        if (!running.compareAndSet(false, true)) {
            throw new IllegalStateException("the queue is already running; run it from the test, not from a handler");
        }
        try {
            long end = Math.addExact(clock.nanos(), time.toNanos());
            runWhatIsDue();
            while (clock.nanos() < end) {
                clock.moveTo(Math.min(end, Math.min(clock.nextAlarm(), engine.nextDue())));
                runWhatIsDue();
            }
        } finally {
            running.set(false);
        }
    }

    @Override
    public void stop(String why) {
        stopped = new SluiceException("the worker stopped: " + why);
    }

    @Override
    public void abort(Throwable cause) {
        stopped = new SluiceException("the worker stopped: " + KafkaErrors.describe(cause), cause);
    }

    private void runWhatIsDue() {
        do {
            if (stopped != null) {
                throw stopped;
            }
        } while (clock.ring() || commit() || engine.step() || commit());
    }

    /** All before the next task starts, or the first queue to be claimed would go before those of higher priority. */
    private boolean commit() {
        boolean any = false;
        for (MemoryFleet fleet : fleets()) {
            any |= fleet.commit();
        }
        return any;
    }
}
