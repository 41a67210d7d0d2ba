package dev.sluice.acceptance.simulation;

import static dev.sluice.acceptance.simulation.Scenario.oneOf;

import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * One seed's flow control.
 *
 * @param types the first is always {@link Type#PLAIN}
 * @param orders how many pauses and outages there are
 * @param cancelledShare of the retries that wait in their lanes
 */
record Flow(List<Type> types, List<Rank> queues, int orders, double cancelledShare, double delayedShare) {
    static final int UNLIMITED = Integer.MAX_VALUE;
    static final Flow NONE = new Flow(List.of(Type.PLAIN), List.of(), 0, 0, 0);

    record Type(int cap, int batchSize, int lingerMillis, boolean hasBreaker) {
        static final Type PLAIN = new Type(UNLIMITED, 1, 0, false);
    }

    /** {@code rate} is each worker's starts in a {@link Turnstile#PERIOD_MILLIS}. */
    record Rank(int priority, int weight, int rate) {}

    static Flow draw(RandomGenerator random, int queues) {
        Stream<Type> types = Stream.generate(() -> new Type(
                oneOf(random, 1, 2, 5, UNLIMITED, UNLIMITED),
                oneOf(random, 1, 1, 3, 10),
                oneOf(random, 0, 7, 150),
                random.nextBoolean()));
        Stream<Rank> ranks = Stream.generate(() ->
                new Rank(oneOf(random, 0, 0, 1), oneOf(random, 1, 2, 5), oneOf(random, 3, 10, UNLIMITED, UNLIMITED)));
        return new Flow(
                Stream.concat(Stream.of(Type.PLAIN), types.limit(oneOf(random, 1, 2, 3)))
                        .toList(),
                ranks.limit(queues).toList(),
                oneOf(random, 0, 3, 10),
                oneOf(random, 0, 30) / 100.0,
                oneOf(random, 0, 20) / 100.0);
    }

    boolean isUsed() {
        return !queues.isEmpty();
    }
}
