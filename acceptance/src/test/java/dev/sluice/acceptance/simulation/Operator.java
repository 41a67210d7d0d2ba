package dev.sluice.acceptance.simulation;

import java.util.function.IntConsumer;

/** Pauses and resumes queues and types during the storm, and takes dependencies down. All of it ends by itself. */
final class Operator {
    private static final int LONGEST_MILLIS = 2_500;

    private final World world;

    Operator(World world) {
        this.world = world;
    }

    void schedule() {
        Flow flow = world.scenario.flow();
        for (int i = 0; i < flow.orders(); i++) {
            Topic topic = world.anyOf(world.topics);
            int type = world.random.nextInt(flow.types().size());
            Runnable order;
            if (world.chance(0.3)) {
                order = () -> pause(topic, change -> topic.pauses += change);
            } else if (flow.types().get(type).hasBreaker() && world.chance(0.6)) {
                order = () -> world.nodes.forEach(node -> trip(node.members.get(topic.number), type, 0));
            } else {
                order = () -> pause(topic, change -> topic.typePauses[type] += change);
            }
            world.promise(world.between(0, world.scenario.stormMillis()), order);
        }
    }

    private void pause(Topic topic, IntConsumer count) {
        count.accept(1);
        topic.announceOrders();
        world.promise(world.between(1, LONGEST_MILLIS), () -> {
            count.accept(-1);
            topic.announceOrders();
        });
    }

    /** To the core a breaker is a limit that changes: none, a few probes, none again, and so on until it closes. */
    private void trip(Member member, int type, int limit) {
        member.node.after(0, () -> {
            member.controls.breaker(type, limit);
            if (limit != Flow.UNLIMITED) {
                int next = limit == 0 ? world.between(1, 2) : world.chance(0.4) ? 0 : Flow.UNLIMITED;
                world.promise(world.between(1, LONGEST_MILLIS / 5), () -> trip(member, type, next));
            }
        });
    }
}
