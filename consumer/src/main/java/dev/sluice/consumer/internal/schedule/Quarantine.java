package dev.sluice.consumer.internal.schedule;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds back tasks that must be noted in a commit before they start, and runs suspects with nothing beside them. A
 * noted task gets a strike if its owner dies. The first strike makes it a suspect, so later ones are its own doing.
 */
final class Quarantine {
    /** One in company and two alone, so that a single unrelated kill convicts nobody. */
    static final int FATAL_STRIKES = 3;

    private record Note(Lane lane, long version) {}

    private final List<Note> awaitingCommit = new ArrayList<>();
    private final ArrayDeque<Lane> cleared = new ArrayDeque<>();
    private final ArrayDeque<Lane> suspects = new ArrayDeque<>();

    /** The suspect whose turn it is. */
    private @Nullable Lane alone;
    /** A commit of this version withdraws its note. Until then it would be blamed for whatever ran next. */
    private long withdrawnAt = Long.MAX_VALUE;

    /** Takes a lane that is next in line, unless it may simply start. */
    boolean detains(Lane lane, long now) {
        if (lane.strikes >= FATAL_STRIKES || (lane.strikes == 0 && !lane.partition.crashWatch.notesTasks(now))) {
            return false;
        }
        lane.detain();
        if (lane.strikes > 0) {
            suspects.addLast(lane);
        } else {
            note(lane);
        }
        return true;
    }

    /** Slots promised to detained lanes. */
    int reserved() {
        return awaitingCommit.size() + cleared.size();
    }

    boolean isIsolating() {
        return alone != null || !suspects.isEmpty();
    }

    boolean hasCleared() {
        return !cleared.isEmpty();
    }

    /**
     * The next lane whose note is committed. If it may no longer start, it goes back in line and this returns null: it
     * would keep its slot, or as a suspect the whole pool, from other queues and types.
     */
    @Nullable
    Lane release(long now) {
        Lane lane = cleared.removeFirst();
        if (lane.partition.queue.isOpen(now) && Gate.stillAdmits(lane)) {
            return lane;
        }
        ended(lane);
        lane.partition.sendBack(lane, now);
        return null;
    }

    /** Gives the next suspect its turn once the worker is at rest. */
    void advance(int running) {
        if (alone == null && !suspects.isEmpty() && running == 0 && reserved() == 0) {
            alone = suspects.removeFirst();
            note(alone);
        }
    }

    /** Call when a noted lane's attempt is over, or will not be made. */
    void ended(Lane lane) {
        lane.noted = false;
        if (lane == alone) {
            withdrawnAt = lane.partition.changedUrgently();
        }
    }

    void committed(Partition partition, long version) {
        awaitingCommit.removeIf(
                note -> note.lane().partition == partition && note.version() <= version && cleared.add(note.lane()));
        if (alone != null && alone.partition == partition && withdrawnAt <= version) {
            endTurn();
        }
    }

    /** Forgets the lanes of a partition that starts nothing more. */
    void close(Partition partition) {
        for (Lane lane : partition.lanes.all()) {
            if (lane.is(Lane.State.CLEARING)) {
                lane.noted = false;
            }
        }
        awaitingCommit.removeIf(note -> note.lane().partition == partition);
        cleared.removeIf(lane -> lane.partition == partition);
        suspects.removeIf(lane -> lane.partition == partition);
        if (alone != null && alone.partition == partition) {
            if (partition.dropped) {
                endTurn();
            } else if (alone.is(Lane.State.CLEARING)) {
                ended(alone);
            }
        }
    }

    private void note(Lane lane) {
        lane.noted = true;
        awaitingCommit.add(new Note(lane, lane.partition.changedUrgently()));
    }

    private void endTurn() {
        alone = null;
        withdrawnAt = Long.MAX_VALUE;
    }
}
