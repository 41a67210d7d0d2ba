package dev.sluice.consumer.internal.schedule;

import static dev.sluice.consumer.internal.schedule.Rig.offsets;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExpressTest {
    private final Rig rig = new Rig(8, Rig.ROOMY);

    @BeforeEach
    void beQuick() {
        rig.core.quick(true);
    }

    @Test
    void keysShareOneLaneUntilATaskFails() {
        rig.publish("a", "b", "a", "c");
        List<Job> first = rig.start();
        assertThat(offsets(first)).containsExactly(0L);

        rig.core.retry(first.get(0), 1_000, true, 0);

        assertThat(offsets(rig.start())).containsExactly(1L, 3L);
    }

    @Test
    void tasksOfAMillisecondGetTheirConcurrencyBackThoughTheWorkerIsQuick() {
        for (int i = 0; i < 100; i++) {
            rig.publish("k" + i);
        }
        List<Job> running = rig.start();
        for (int millis = 0; millis < 10 && running.size() == 1; millis++) {
            rig.pass(1);
            rig.core.finish(running.get(0), rig.now);
            running = rig.start();
        }

        assertThat(running).hasSize(8);
    }

    @Test
    void aPauseThatComesAsTheLaneStartsDoesNotGateTheWholeLane() {
        Gate shut = rig.queue.addGate(0, 1, 0);
        Job pausedAfterEachLook = new Job(Log.QUEUE, 0, 1, true, 1, 1) {
            @Override
            protected boolean isPlain() {
                return true;
            }

            @Override
            protected Gate gate() {
                return shut;
            }
        };
        rig.partition.read(Log.QUEUE, List.of(pausedAfterEachLook), 1, 0, 0);

        assertThat(rig.core.take(0)).isSameAs(pausedAfterEachLook);
        assertThat(rig.queue.gated()).isZero();
    }
}
