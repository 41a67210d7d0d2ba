package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** An engine with no thread of its own, for the test kit: its caller is the ticker and the only runner. */
public final class ManualEngine {
    /** Hears of each attempt that succeeds. */
    @FunctionalInterface
    public interface Successes {
        void add(ConsumerRecord<byte[], byte[]> record, TaskContext task, @Nullable Object result);
    }

    private final Engine engine;
    private final Runner runner;
    private final Clock clock;

    public ManualEngine(int concurrency, Clock clock, Supervisor supervisor, Successes successes) {
        this.clock = clock;
        engine = new Engine(concurrency, clock, supervisor);
        engine.summonNobody();
        Judge judge = new Judge(clock) {
            @Override
            Outcome judge(Attempt attempt, long now) {
                Outcome outcome = super.judge(attempt, now);
                if (attempt.ending == null) {
                    successes.add(attempt.delivery.record, attempt, attempt.result());
                }
                return outcome;
            }
        };
        runner = new Runner(engine, judge, clock, supervisor);
    }

    public Engine engine() {
        return engine;
    }

    /** Does some of what is due now, and returns whether there was anything. */
    public boolean step() {
        long now = clock.nanos();
        List<Attempt> overdue = engine.overdue();
        overdue.forEach(attempt -> attempt.cancel(CancelReason.TIMEOUT, now, Runnable::run));
        engine.tick();
        boolean ready = engine.call(core -> core.hasWork(clock.millis()));
        if (ready) {
            runner.run(Crew.Kind.PLATFORM);
        }
        return ready || !overdue.isEmpty();
    }

    /** When, by {@link Clock#nanos}, there is next something to do. */
    public long nextDue() {
        long millis = Math.min(engine.call(core -> core.tick(clock.millis())), Long.MAX_VALUE / Clock.NANOS_PER_MILLI);
        return engine.attempts(attempt -> true).stream()
                .mapToLong(Attempt::timesOutAt)
                .reduce(millis * Clock.NANOS_PER_MILLI, Math::min);
    }
}
