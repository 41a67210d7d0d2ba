package dev.sluice.admin.internal.doctor;

import dev.sluice.admin.Finding;
import dev.sluice.admin.internal.doctor.KeySample.HashedKey;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.topics.ResizeHistory;
import dev.sluice.common.internal.wire.KeyHash;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Whether any key has tasks in several partitions, where they run in no order, and what put them there. */
final class SplitKeys {
    /** More rules would explain any scattering by chance. */
    private static final int MOST_RULES = 3;

    private static final int PARTITIONS_SHOWN = 6;

    private record Placement(HashedKey key, int partition) {}

    /** How a publisher chooses partitions: by librdkafka's hash or by Java's, among so many. */
    private record Rule(KeyHash hash, int partitions) {
        boolean explains(Placement found) {
            return found.key().hash(hash) % partitions == found.partition();
        }
    }

    private SplitKeys() {}

    static List<Finding> check(KeySample sample, ResizeHistory history) {
        ResizeHistory orderly = history.evenPart();
        Check check = new Check("keys");
        var split = sample.keys().entrySet().stream()
                .filter(key -> key.getValue().size() > 1 && !hasMoved(key.getKey(), key.getValue(), orderly))
                .toList();
        if (!split.isEmpty()) {
            String found = split.size() + " of " + sample.keys().size() + " keys in a sample of " + sample.tasks()
                    + " recent tasks " + (split.size() == 1 ? "is" : "are") + " split over partitions, such as "
                    + describe(split.get(0)) + ", so their tasks can run at once and out of order";
            List<Placement> placements = split.stream()
                    .flatMap(key ->
                            key.getValue().keySet().stream().map(partition -> new Placement(key.getKey(), partition)))
                    .toList();
            report(check, found, rulesBehind(placements, sample.partitions()), sample.partitions());
        }
        return check.orElse(
                sample.keys().isEmpty()
                        ? "no recent task has a key"
                        : "no key is split over partitions in a sample of " + sample.tasks() + " recent tasks");
    }

    /** Whether it was split by resizes alone, across which workers keep its order. */
    private static boolean hasMoved(HashedKey key, Map<Integer, Long> lastOffsets, ResizeHistory history) {
        return Arrays.stream(KeyHash.values())
                .anyMatch(kind -> lastOffsets.entrySet().stream()
                        .allMatch(last -> history.explains(key.hash(kind), last.getKey(), last.getValue())));
    }

    private static void report(Check check, String found, List<Rule> rules, int partitions) {
        if (rules.isEmpty()) {
            check.warn(
                    found + "; a publisher ignores keys, names partitions itself, or has a hash of its own",
                    "make every publisher hash keys with murmur2: in Java remove partitioner.class and"
                            + " partitioner.ignore.keys, and in librdkafka set partitioner=murmur2_random");
        }
        // With one partition, every hash agrees.
        if (rules.stream()
                        .filter(rule -> rule.partitions() > 1)
                        .map(Rule::hash)
                        .distinct()
                        .count()
                > 1) {
            check.warn(
                    found + "; some publishers hash keys with murmur2, as Sluice and Java do, and others with CRC-32,"
                            + " as librdkafka does (confluent-kafka for Python, Go and .NET)",
                    "set partitioner=murmur2_random in the publishers that use librdkafka");
        }
        rules.stream()
                .mapToInt(Rule::partitions)
                .filter(count -> count < partitions)
                .min()
                .ifPresent(count -> check.warn(
                        found + "; they lie as if partitions were added, from " + count + " to " + partitions,
                        "if so, no setting is wrong, and order is back once every publisher goes by the new count and the"
                                + " tasks from before have finished; next time use \"sluice resize\""));
    }

    /** A few rules that together explain every placement, or none. */
    private static List<Rule> rulesBehind(List<Placement> placements, int partitions) {
        // Of rules that explain as much, the first is taken: today's count before an earlier one.
        List<Rule> candidates = IntStream.iterate(partitions, count -> count > 0, count -> count - 1)
                .boxed()
                .flatMap(count -> Arrays.stream(KeyHash.values()).map(hash -> new Rule(hash, count)))
                .toList();
        List<Placement> left = new ArrayList<>(placements);
        List<Rule> rules = new ArrayList<>();
        while (!left.isEmpty() && rules.size() < MOST_RULES) {
            Rule best = Collections.max(
                    candidates,
                    Comparator.comparingLong(
                            rule -> left.stream().filter(rule::explains).count()));
            rules.add(best);
            left.removeIf(best::explains);
        }
        return left.isEmpty() ? rules : List.of();
    }

    private static String describe(Map.Entry<HashedKey, SortedMap<Integer, Long>> key) {
        return Text.quote(key.getKey().name()) + " in "
                + key.getValue().keySet().stream()
                        .limit(PARTITIONS_SHOWN)
                        .map(String::valueOf)
                        .collect(Collectors.joining(", "))
                + (key.getValue().size() > PARTITIONS_SHOWN ? " and more" : "");
    }
}
