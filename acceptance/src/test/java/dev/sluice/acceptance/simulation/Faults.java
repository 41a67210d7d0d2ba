package dev.sluice.acceptance.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What befalls the workers during the storm. Commits and forwards meet their own trouble where they are sent. */
final class Faults {
    private final World world;
    private final List<Consumer<Node>> kinds = new ArrayList<>();

    Faults(World world) {
        this.world = world;
        List<Consumer<Node>> all = List.of(
                node -> node.kill(null),
                node -> node.freeze(outage(), false),
                node -> node.freeze(outage(), true),
                Node::stop,
                node -> world.anyOf(world.topics).rebalance(),
                this::reload);
        while (kinds.isEmpty()) {
            all.stream().filter(kind -> world.chance(0.5)).forEach(kinds::add);
        }
    }

    void schedule() {
        for (int i = 0; i < world.scenario.faults(); i++) {
            strike(world.anyOf(kinds));
        }
        for (int i = 0; world.scenario.clockJumps() && i < 3; i++) {
            strike(node -> node.wallOffset += world.between(-4_000, 4_000));
        }
    }

    private void strike(Consumer<Node> fault) {
        world.promise(world.between(0, world.scenario.stormMillis()), () -> {
            List<Node> well = world.nodes.stream()
                    .filter(node -> node.isWell() && node.members.stream().allMatch(m -> m.topic.counts(m)))
                    .toList();
            if (!well.isEmpty()) {
                fault.accept(world.anyOf(well));
            }
        });
    }

    private int outage() {
        return world.between(100, 2 * Topic.SESSION_MILLIS + 500);
    }

    private void reload(Node node) {
        Member member = world.anyOf(node.members);
        member.holdings.stream()
                .filter(holding -> !holding.isLeaving())
                .findFirst()
                .ifPresent(member::reload);
    }
}
