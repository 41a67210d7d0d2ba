package dev.sluice.testkit;

import java.util.List;
import java.util.Properties;

/** The settings that make one small Kafka node a whole cluster. */
final class SingleNode {
    private SingleNode() {}

    static Properties settings() {
        Properties settings = new Properties();
        settings.put("process.roles", "broker,controller");
        settings.put("offsets.topic.num.partitions", "2");
        settings.put("offsets.topic.replication.factor", "1");
        for (String log : List.of("transaction.state.log", "share.coordinator.state.topic")) {
            settings.put(log + ".num.partitions", "2");
            settings.put(log + ".replication.factor", "1");
            settings.put(log + ".min.isr", "1");
        }
        settings.put("num.partitions", "12");
        settings.put("log.retention.ms", "-1");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(8 << 20));
        // Starting and stopping each take a few heartbeats.
        settings.put("broker.heartbeat.interval.ms", "500");
        settings.put("server.max.startup.time.ms", "120000");
        return settings;
    }
}
