package dev.sluice.consumer.internal.schedule;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lanes by id. Chained through the lanes themselves, because nearly every task adds one and removes one. */
final class LaneTable {
    private @Nullable Lane[] buckets = new Lane[64];
    private int size;

    @Nullable
    Lane get(long id) {
        Lane lane = size == 0 ? null : buckets[bucketOf(id)];
        while (lane != null && lane.id != id) {
            lane = lane.nextInBucket;
        }
        return lane;
    }

    void add(Lane lane) {
        if (size * 2 > buckets.length) {
            List<Lane> lanes = all();
            buckets = new Lane[buckets.length * 2];
            lanes.forEach(this::link);
        }
        link(lane);
        size++;
    }

    void remove(Lane lane) {
        int bucket = bucketOf(lane.id);
        Lane before = null;
        for (Lane at = buckets[bucket]; at != null && at != lane; at = at.nextInBucket) {
            before = at;
        }
        if (before == null) {
            buckets[bucket] = lane.nextInBucket;
        } else {
            before.nextInBucket = lane.nextInBucket;
        }
        lane.nextInBucket = null;
        size--;
    }

    void clear() {
        buckets = new Lane[1];
        size = 0;
    }

    List<Lane> all() {
        List<Lane> lanes = new ArrayList<>(size);
        for (Lane first : buckets) {
            for (Lane lane = first; lane != null; lane = lane.nextInBucket) {
                lanes.add(lane);
            }
        }
        return lanes;
    }

    private void link(Lane lane) {
        int bucket = bucketOf(lane.id);
        lane.nextInBucket = buckets[bucket];
        buckets[bucket] = lane;
    }

    private int bucketOf(long id) {
        return (int) ((id * 0x9e3779b97f4a7c15L) >>> 32) & (buckets.length - 1);
    }
}
