package dev.sluice.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.topics.Topics;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ThreeNodesTest {
    @Test
    void aQueueHasThreeReplicasAndOutlivesOneNode() throws Exception {
        List<Integer> ports =
                Stream.generate(EmbeddedBroker::freePort).distinct().limit(3).toList();
        String voters = IntStream.range(0, 3)
                .mapToObj(id -> id + "@127.0.0.1:" + ports.get(id))
                .collect(Collectors.joining(","));
        List<CompletableFuture<EmbeddedBroker>> starting = IntStream.range(0, 3)
                .mapToObj(id -> EmbeddedBroker.builder()
                        .controllerPort(ports.get(id))
                        .setting("node.id", id)
                        .setting("controller.quorum.voters", voters)
                        // The last node to stop has no majority to take leave of.
                        .setting("controlled.shutdown.enable", id == 0))
                .map(node -> CompletableFuture.supplyAsync(node::start, work -> new Thread(work).start()))
                .toList();

        try (var first = starting.get(0).join();
                var second = starting.get(1).join();
                var third = starting.get(2).join();
                var admin = new Clients(second.connection()).connectAdmin()) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> admin.describeCluster().nodes().get().size() == 3);
            var queue = new Topics(new Clients(second.connection()), admin).ensureQueue("replicated", 3);
            Records.write(first.connection(), "replicated", (byte) 7);
            first.stop();

            assertThat(queue.partitions())
                    .allMatch(partition -> partition.replicas().size() == 3);
            assertThat(Records.first(third.connection(), "replicated")).containsExactly(7);
        }
    }
}
