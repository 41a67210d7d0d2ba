package dev.sluice.acceptance.simulation;

import dev.sluice.consumer.internal.schedule.Gate;
import java.util.Arrays;
import java.util.Set;

/** What one member knows of its fleet's orders and its own breakers, and the gates that it makes of them. */
final class Controls {
    /** Until it has read the orders, it has to assume a pause. */
    boolean paused;

    private final Member member;
    private final Node node;
    private final Flow flow;
    private final Gate[] gates;
    private final int[] breakers;
    private final int[] limits;
    private int[] typePauses;
    private Set<Integer> cancelled = Set.of();

    Controls(Member member) {
        this.member = member;
        node = member.node;
        flow = node.world.scenario.flow();
        gates = new Gate[flow.types().size()];
        typePauses = new int[gates.length];
        limits = flow.types().stream().mapToInt(Flow.Type::cap).toArray();
        breakers = new int[gates.length];
        Arrays.fill(breakers, Flow.UNLIMITED);
        if (flow.isUsed()) {
            paused = true;
            member.queue.pause(true);
            readOrdersSoon();
        }
    }

    void readOrdersSoon() {
        node.after(node.world.between(0, 50), () -> {
            paused = member.topic.pauses > 0;
            member.queue.pause(paused);
            typePauses = member.topic.typePauses.clone();
            refresh();
            cancelled = Set.copyOf(member.topic.cancelled);
            applyCancellations();
        });
    }

    void applyCancellations() {
        if (!cancelled.isEmpty()) {
            int sleeping = member.queue.sleeping();
            member.queue.wakeEarly(cancelled::contains, node.now());
            node.world.reach(Rare.RETRY_CANCELLED, member.queue.sleeping() < sleeping);
        }
    }

    boolean cancels(Entry entry) {
        return cancelled.contains(entry.idHash());
    }

    void breaker(int type, int limit) {
        breakers[type] = limit;
        refresh();
    }

    int limit(int type) {
        return limits[type];
    }

    /** A plain type has a gate only while it is paused, made when the core first asks for it. */
    Gate gate(int number) {
        Flow.Type type = flow.types().get(number);
        if (type.equals(Flow.Type.PLAIN) && limits[number] == Flow.UNLIMITED) {
            return null;
        }
        if (gates[number] == null) {
            gates[number] = member.queue.addGate(limits[number], type.batchSize(), type.lingerMillis());
        }
        return gates[number];
    }

    private void refresh() {
        for (int type = 0; type < gates.length; type++) {
            int limit =
                    typePauses[type] > 0 ? 0 : Math.min(flow.types().get(type).cap(), breakers[type]);
            if (limit < limits[type]) {
                member.turnstile.limitLowered(type);
            }
            limits[type] = limit;
            if (gates[type] != null) {
                gates[type].limit(limit, node.now());
            }
        }
    }
}
