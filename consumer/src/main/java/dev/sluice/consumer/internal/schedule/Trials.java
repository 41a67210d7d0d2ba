package dev.sluice.consumer.internal.schedule;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Decides which suspects run when. Other tasks go on beside them, and keep at least half the pool.
 *
 * <p>The suspected start a moment apart, so that the latest to start is the likeliest cause of a death. The accused go
 * first, and one group at a time: the likeliest few singly, each after a control, and the others in halves.
 */
final class Trials {
    /** Lets a new owner read back all its suspects before it picks one. */
    private static final long SETTLE_MILLIS = 500;

    private static final long SPACING_MILLIS = 125;
    /** So many start within a second, which covers every task that kills promptly. */
    private static final int SINGLES = 8;
    /** With more suspects than this, several start together. */
    private static final int STEPS = 64;

    private static final Comparator<Lane> LIKELIEST_FIRST = Comparator.comparingInt(Lane::strikes)
            .thenComparingLong(lane -> requireNonNull(lane.suspicion).startedAt)
            .reversed();

    private final ArrayDeque<Lane> suspected = new ArrayDeque<>();
    private final List<Lane> accused = new ArrayList<>();
    private long nextStartAt;
    private int perStep = 1;
    private int singles;
    private boolean exclusive;

    void add(Lane lane) {
        if (lane.strikes() >= Suspicion.ACCUSED) {
            accused.add(lane);
        } else {
            // In front, as it may have waited long at its gate and has its place there only now.
            suspected.addFirst(lane);
            perStep = Math.max(perStep, 1 + (suspected.size() - 1) / STEPS);
        }
    }

    boolean isEmpty() {
        return suspected.isEmpty() && accused.isEmpty();
    }

    void forget(Partition partition) {
        suspected.removeIf(lane -> lane.partition == partition);
        accused.removeIf(lane -> lane.partition == partition);
    }

    /** Takes out those whose turn it is, given how many are on trial now. */
    List<Lane> next(int onTrial, int slots, long now) {
        exclusive &= onTrial > 0;
        int room = Math.max(1, slots / 2) - onTrial;
        if (accused.stream().anyMatch(lane -> lane.partition.queue.isServed(now))) {
            return onTrial > 0 ? List.of() : nextAccused(room, now);
        }
        singles = accused.isEmpty() ? 0 : singles;
        if (exclusive || (onTrial > 0 && now < nextStartAt)) {
            return List.of();
        }
        List<Lane> turn = new ArrayList<>();
        for (Iterator<Lane> lanes = suspected.iterator(); lanes.hasNext() && turn.size() < Math.min(room, perStep); ) {
            Lane lane = lanes.next();
            boolean settled =
                    !requireNonNull(lane.suspicion).inherited || now - lane.partition.takenAt >= SETTLE_MILLIS;
            if (settled && lane.partition.queue.isServed(now)) {
                lanes.remove();
                turn.add(lane);
                nextStartAt = now + SPACING_MILLIS;
            }
        }
        perStep = suspected.isEmpty() ? 1 : perStep;
        return turn;
    }

    private List<Lane> nextAccused(int room, long now) {
        accused.sort(LIKELIEST_FIRST);
        List<Lane> served = accused.stream()
                .filter(lane -> lane.partition.queue.isServed(now))
                .toList();
        Lane first = served.get(0);
        Suspicion suspicion = requireNonNull(first.suspicion);
        boolean single = singles < SINGLES || served.size() == 1 || suspicion.strikes >= Suspicion.CONDEMNED;
        if (single && now - first.partition.takenAt < suspicion.controlMillis()) {
            return List.of();
        }
        List<Lane> turn = served.subList(0, single ? 1 : Math.min(room, served.size() / 2));
        turn.forEach(lane -> requireNonNull(lane.suspicion).decisive = single);
        accused.removeAll(Set.copyOf(turn));
        singles++;
        exclusive = true;
        return turn;
    }
}
