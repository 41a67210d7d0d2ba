package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.Checkpoint.Extras;
import dev.sluice.common.internal.checkpoint.Checkpoint.Held;
import dev.sluice.common.internal.checkpoint.Checkpoint.Load;
import dev.sluice.common.internal.checkpoint.Checkpoint.Marks;
import dev.sluice.common.internal.checkpoint.Checkpoint.Span;
import dev.sluice.common.internal.checkpoint.Checkpoint.Summary;
import java.util.ArrayList;
import java.util.List;

/** Checkpoints for when there is none, or one can no longer be believed. */
public final class Checkpoints {
    private Checkpoints() {}

    /** Everything from this offset on is unfinished. */
    public static Marks from(long topic, long offset) {
        return new Marks(topic, offset, offset, -1);
    }

    public static Checkpoint startingAt(Marks queue, Marks ready) {
        return new Checkpoint(
                new Summary(queue, ready, true, 0, 0, 0, 0, 0, 0, Load.NONE), List.of(), List.of(), List.of());
    }

    /** The checkpoint with all it says of one log replaced by {@code marks}. */
    public static Checkpoint restart(Checkpoint old, Log log, Marks marks) {
        boolean ready = log == Log.READY;
        List<Held> held = new ArrayList<>();
        for (Held lane : old.held()) {
            List<Span> spans =
                    lane.spans().stream().filter(span -> span.ready() != ready).toList();
            if (!spans.isEmpty()) {
                boolean sameFirst = spans.get(0).equals(lane.spans().get(0));
                held.add(
                        sameFirst
                                ? lane.with(lane.error(), spans, lane.extras())
                                : new Held(lane.lane(), 0, 0, 0, 0, false, lane.anyType(), null, spans, Extras.NONE));
            }
        }
        Summary was = old.summary();
        Summary summary = new Summary(
                ready ? was.queue() : marks,
                ready ? marks : was.ready(),
                was.clean(),
                was.crashes(),
                was.ordering(),
                was.unfinished(),
                was.running(),
                was.retrying(),
                was.oldestReadyMillis(),
                was.load());
        return new Checkpoint(
                summary, ready ? old.queueRanges() : List.of(), ready ? List.of() : old.readyRanges(), held);
    }
}
