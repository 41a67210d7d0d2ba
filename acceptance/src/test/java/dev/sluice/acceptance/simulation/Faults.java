package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What befalls the workers during the storm. Commits and writes meet their own trouble where they are sent. */
final class Faults {
    private final World world;
    private final List<Consumer<Node>> kinds = new ArrayList<>();

    Faults(World world) {
        this.world = world;
        List<Consumer<Node>> all = List.of(
                node -> node.kill(Event.NO_TASK),
                node -> node.freeze(outage(), false),
                node -> node.freeze(outage(), true),
                Node::stop,
                node -> List.copyOf(world.nodes).forEach(Node::stop),
                node -> world.anyOf(world.topics).rebalance(),
                node -> world.anyOf(node.members).doubt());
        if (world.scenario.onlyDeploys()) {
            kinds.addAll(List.of(
                    Node::replace,
                    Node::replace,
                    Node::replace,
                    node -> Node.start(world),
                    node -> world.anyOf(world.topics).rebalance()));
        }
        while (kinds.isEmpty()) {
            all.stream().filter(kind -> world.chance(0.4)).forEach(kinds::add);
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
            List<Node> well = world.nodes.stream().filter(Node::isWell).toList();
            if (!well.isEmpty()) {
                fault.accept(world.anyOf(well));
            }
        });
    }

    private int outage() {
        // The longest outlast the wait for a former owner.
        return world.between(100, world.chance(0.2) ? 14_000 : 2 * Topic.SESSION_MILLIS + 500);
    }
}
