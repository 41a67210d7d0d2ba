package dev.sluice.acceptance.simulation;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One queue on the broker, and its group. A partition moves once its owner has let go or been expelled. */
final class Topic {
    static final int SESSION_MILLIS = 2_000;

    final int number;
    final List<Shard> shards = new ArrayList<>();
    /** The orders in force: how many pauses, and the cancelled tasks by {@link Entry#idHash}. */
    int pauses;

    final int[] typePauses;
    final Set<Integer> cancelled = new HashSet<>();

    private final List<Member> members = new ArrayList<>();
    private final World world;

    Topic(World world) {
        this.world = world;
        number = world.topics.size();
        typePauses = new int[world.scenario.flow().types().size()];
        for (int partition = 0; partition < world.scenario.partitions(); partition++) {
            shards.add(new Shard(world, partition, number * 100 + partition));
        }
    }

    void announceOrders() {
        world.nodes.forEach(node -> node.members.get(number).controls.readOrdersSoon());
    }

    void cancel(Entry entry) {
        cancelled.add(entry.idHash());
        announceOrders();
    }

    boolean counts(Member member) {
        return members.contains(member);
    }

    void join(Member member) {
        members.add(member);
        rebalance();
    }

    void remove(Member member) {
        members.remove(member);
        for (Shard shard : shards) {
            if (shard.owner == member) {
                shard.owner = null;
            }
        }
        rebalance();
    }

    /** Deals the partitions afresh. Now and then it is eager, and takes them even from those who get them back. */
    void rebalance() {
        boolean eager = world.chance(0.3);
        for (Shard shard : shards) {
            shard.nextOwner = members.isEmpty() ? null : world.anyOf(members);
            if (shard.owner == null) {
                released(shard);
            } else if (eager || shard.owner != shard.nextOwner) {
                shard.owner.revoke(shard);
            }
        }
    }

    void released(Shard shard) {
        shard.owner = shard.nextOwner;
        if (shard.owner != null) {
            shard.owner.assign(shard);
        }
    }
}
