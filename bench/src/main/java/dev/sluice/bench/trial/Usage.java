package dev.sluice.bench.trial;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAccumulator;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The CPU time of this process and the broker's, and this process's heap. */
final class Usage {
    static final double MEGABYTE = 1 << 20;

    private final ProcessHandle broker;
    private final List<String> heapPools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .map(MemoryPoolMXBean::getName)
            .toList();
    private final LongAccumulator beforeGc = new LongAccumulator(Math::max, 0);
    private final LongAccumulator afterGc = new LongAccumulator(Math::max, 0);
    private long ownStart;
    private long brokerStart;

    Usage(long brokerPid) {
        broker = ProcessHandle.of(brokerPid).orElseThrow();
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector)
                    .addNotificationListener((news, none) -> collected((CompositeData) news.getUserData()), null, null);
        }
        // Loads what the reading needs while the clock is not running.
        startCounting();
    }

    void startCounting() {
        ownStart = cpuNanos(ProcessHandle.current());
        brokerStart = cpuNanos(broker);
    }

    void report(int attempts, Map<Figure, Double> figures) {
        figures.put(Figure.CPU, (cpuNanos(ProcessHandle.current()) - ownStart) / 1e3 / attempts);
        figures.put(Figure.BROKER_CPU, (cpuNanos(broker) - brokerStart) / 1e3 / attempts);
        long now = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        figures.put(Figure.PEAK_HEAP, Math.max(now, beforeGc.get()) / MEGABYTE);
        if (afterGc.get() > 0) {
            figures.put(Figure.HEAP_AFTER_GC, afterGc.get() / MEGABYTE);
        }
    }

    private void collected(CompositeData news) {
        GcInfo collection = GarbageCollectionNotificationInfo.from(news).getGcInfo();
        beforeGc.accumulate(heap(collection.getMemoryUsageBeforeGc()));
        // G1's concurrent cycle reports its pauses too, and they leave the young generation as it was.
        if (!GarbageCollectionNotificationInfo.from(news).getGcName().contains("Concurrent")) {
            afterGc.accumulate(heap(collection.getMemoryUsageAfterGc()));
        }
    }

    private long heap(Map<String, MemoryUsage> pools) {
        return pools.entrySet().stream()
                .filter(pool -> heapPools.contains(pool.getKey()))
                .mapToLong(pool -> pool.getValue().getUsed())
                .sum();
    }

    private static long cpuNanos(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos();
    }
}
