package dev.sluice.acceptance.chaos;

import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;
import static java.util.stream.Collectors.joining;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.testkit.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.ElectionType;

/** A Kafka cluster of three processes, each a broker and a controller. One thread at a time may change it. */
final class Brokers implements AutoCloseable {
    static final int COUNT = 3;

    private static final String UP = "the broker is up";

    /** One of the processes. */
    static final class Node {
        private Node() {}

        /** Takes its id, its two ports, the quorum, a directory, the port for workers and that of its relay. */
        public static void main(String[] args) throws InterruptedException {
            String direct = "PLAINTEXT://127.0.0.1:" + args[1] + ",RELAYED://127.0.0.1:";
            EmbeddedBroker.builder()
                    .setting("node.id", args[0])
                    .setting("listeners", direct + args[5] + ",CONTROLLER://127.0.0.1:" + args[2])
                    .setting("advertised.listeners", direct + args[6])
                    .setting(
                            "listener.security.protocol.map",
                            "PLAINTEXT:PLAINTEXT,RELAYED:PLAINTEXT,CONTROLLER:PLAINTEXT")
                    .port(Integer.parseInt(args[1]))
                    .controllerPort(Integer.parseInt(args[2]))
                    .setting("controller.quorum.voters", args[3])
                    .dataDirectory(Path.of(args[4]))
                    .setting("offsets.topic.num.partitions", COUNT)
                    .setting("offsets.topic.replication.factor", COUNT)
                    .setting("min.insync.replicas", 2)
                    // Leaders move only as part of a fault.
                    .setting("auto.leader.rebalance.enable", false)
                    .start();
            System.out.println(UP);
            Thread.currentThread().join();
        }
    }

    private final Path directory;
    private final List<Integer> ports = Stream.generate(EmbeddedBroker::freePort)
            .distinct()
            .limit(3 * COUNT)
            .toList();
    private final List<Integer> relays = new ArrayList<>();
    private final Child[] nodes = new Child[COUNT];
    private Admin admin;
    private int launches;

    Brokers(Path directory, Network network) throws IOException {
        this.directory = directory;
        for (int port : ports.subList(2 * COUNT, 3 * COUNT)) {
            relays.add(network.relayTo(port));
        }
    }

    KafkaConnection connection() {
        return at(ports.subList(0, COUNT));
    }

    /** Through the network, which can fail. */
    KafkaConnection relayed() {
        return at(relays);
    }

    void start() {
        IntStream.range(0, COUNT).forEach(this::launch);
        admin = eventually().ignoreExceptions().until(new Clients(connection())::connectAdmin, connected -> true);
        awaitWhole();
    }

    /** Kills a broker, and returns once it is back in sync and leads its partitions again. */
    void lose(int id, Duration downtime) throws InterruptedException {
        nodes[id].kill();
        Thread.sleep(downtime.toMillis());
        launch(id);
        awaitWhole();
        eventually()
                .ignoreExceptions()
                .until(() -> admin.electLeaders(ElectionType.PREFERRED, null).partitions().get().values().stream()
                        .allMatch(Optional::isEmpty));
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        Stream.of(nodes).filter(Objects::nonNull).forEach(Child::kill);
    }

    private static KafkaConnection at(List<Integer> ports) {
        return KafkaConnection.to(
                ports.stream().map(port -> "127.0.0.1:" + port).collect(joining(",")));
    }

    private void launch(int id) {
        String quorum = IntStream.range(0, COUNT)
                .mapToObj(voter -> voter + "@127.0.0.1:" + ports.get(COUNT + voter))
                .collect(joining(","));
        var command = Child.java(
                List.of("-Xmx512m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"),
                Node.class,
                Integer.toString(id),
                ports.get(id).toString(),
                ports.get(COUNT + id).toString(),
                quorum,
                directory.resolve("broker-" + id).toString(),
                ports.get(2 * COUNT + id).toString(),
                relays.get(id).toString());
        nodes[id] = Child.start(command, directory.resolve("broker-" + id + "." + launches++ + ".log"));
    }

    private void awaitWhole() {
        eventually()
                .ignoreExceptions()
                .failFast("a broker ended by itself", () -> !Stream.of(nodes).allMatch(Child::isAlive))
                .until(() -> Stream.of(nodes).allMatch(node -> node.output().contains(UP))
                        && admin.describeCluster().nodes().get().size() == COUNT
                        && isInSync());
    }

    private boolean isInSync() throws Exception {
        var names = admin.listTopics(new ListTopicsOptions().listInternal(true)).names();
        return admin.describeTopics(names.get()).allTopicNames().get().values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .allMatch(partition -> partition.isr().size() == COUNT);
    }
}
