package dev.sluice.acceptance.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** @param target which of the three workers or brokers */
record Fault(Kind kind, int target, Duration length) {
    enum Kind {
        KILL("kill -9", 0, 3_000),
        LONG_FREEZE("SIGSTOP past the session", 11_000, 15_000),
        SHORT_FREEZE("SIGSTOP around the lease", 1_000, 10_000),
        ROLLING_RESTART("rolling restart", 0, 1),
        BROKER_LOSS("broker loss", 1_000, 12_000);

        final String label;
        private final int leastMillis;
        private final int mostMillis;

        Kind(String label, int leastMillis, int mostMillis) {
            this.label = label;
            this.leastMillis = leastMillis;
            this.mostMillis = mostMillis;
        }
    }

    private static final List<Kind> COMMON =
            List.of(Kind.KILL, Kind.KILL, Kind.KILL, Kind.LONG_FREEZE, Kind.ROLLING_RESTART);

    /** Shuffled hands of five, in turn one of each kind and the common ones. So the first five cover every kind. */
    static List<Fault> plan(int count, long seed) {
        Random random = new Random(seed);
        List<Fault> faults = new ArrayList<>();
        for (int hand = 0; faults.size() < count; hand++) {
            List<Kind> kinds = new ArrayList<>(hand % 2 == 0 ? List.of(Kind.values()) : COMMON);
            Collections.shuffle(kinds, random);
            for (Kind kind : kinds) {
                Duration length = Duration.ofMillis(random.nextInt(kind.leastMillis, kind.mostMillis));
                faults.add(new Fault(kind, random.nextInt(3), length));
            }
        }
        return faults.subList(0, count);
    }
}
