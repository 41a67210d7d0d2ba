package dev.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.KafkaConnection;
import dev.sluice.testkit.EmbeddedBroker;
import java.io.IOException;
import java.util.List;

/** The broker, in a process of its own so that its CPU and heap are nobody else's. It ends when its input does. */
public final class BrokerProcess implements AutoCloseable {
    private static final String READY = "ready";

    private final Process process;
    private final KafkaConnection connection;

    BrokerProcess() throws IOException {
        int port = EmbeddedBroker.freePort();
        process = Jvm.start(Jvm.classPath(), List.of("-Xms1g", "-Xmx1g"), BrokerProcess.class, Integer.toString(port));
        if (process.inputReader(UTF_8).lines().noneMatch(READY::equals)) {
            throw new IOException("the broker did not start");
        }
        connection = KafkaConnection.to("127.0.0.1:" + port);
    }

    public static void main(String[] args) throws IOException {
        try (EmbeddedBroker broker = EmbeddedBroker.builder()
                .port(Integer.parseInt(args[0]))
                .setting("auto.create.topics.enable", false)
                .setting("log.segment.delete.delay.ms", 0)
                .setting("socket.send.buffer.bytes", 1 << 20)
                .setting("socket.receive.buffer.bytes", 1 << 20)
                // As many records in flight, and as prompt an assignment, as Kafka allows a share group.
                .setting("group.share.max.partition.max.record.locks", 10_000)
                .setting("group.share.partition.max.record.locks", 10_000)
                .setting("group.share.min.heartbeat.interval.ms", 500)
                .setting("group.share.heartbeat.interval.ms", 500)
                .setting("group.share.assignment.interval.ms", 0)
                .start()) {
            Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
            System.out.println(READY);
            System.in.readAllBytes();
        }
    }

    KafkaConnection connection() {
        return connection;
    }

    long pid() {
        return process.pid();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        process.getOutputStream().close();
        process.waitFor();
    }
}
