package dev.sluice.acceptance.clusters;

import static dev.sluice.acceptance.clusters.Load.partitionsOf;
import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sluice.acceptance.worker.TestQueue;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.util.List;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.GroupType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which Kafka can share partitions between workers. */
@ExtendWith(KafkaExtension.class)
class GroupsTest {
    @Test
    @Execution(CONCURRENT)
    void cooperativeRebalancesRepeatNothingAndKeepOrder(KafkaConnection kafka) {
        assertThat(rebalanced(kafka).partitionAssignor()).isEqualTo("cooperative-sticky");
    }

    @Test
    @Execution(CONCURRENT)
    void eagerRebalancesRepeatNothingAndKeepOrder(KafkaConnection kafka) {
        var eager = kafka.with("partition.assignment.strategy", RangeAssignor.class.getName());

        assertThat(rebalanced(eager).partitionAssignor()).isEqualTo("range");
    }

    @Test
    @Execution(CONCURRENT)
    void rebalancesOfTheConsumerProtocolRepeatNothingAndKeepOrder(KafkaConnection kafka) {
        assertThat(rebalanced(kafka.with("group.protocol", "consumer")).type()).isEqualTo(GroupType.CONSUMER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(CONCURRENT)
    void aStaticMemberComesBackToItsOwnPartitions(String protocol, KafkaConnection plain) {
        KafkaConnection kafka = plain.with("group.protocol", protocol);
        if (protocol.equals("classic")) {
            kafka = kafka.with("session.timeout.ms", 45_000);
        }
        try (var load = new Load(plain)) {
            Worker steady = load.join(kafka.with("group.instance.id", "a"));
            Worker restarting = load.join(kafka.with("group.instance.id", "b"));
            load.awaitSharedBy(steady, restarting);
            List<Integer> its = partitionsOf(restarting);

            restarting.close();
            load.awaitProgress();
            assertThat(partitionsOf(steady)).doesNotContainAnyElementsOf(its);
            Worker back = load.join(kafka.with("group.instance.id", "b"));

            assertThat(partitionsOf(back)).isEqualTo(its);
            load.finish();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aWorkerWhoseInstanceIdIsTakenStopsAndSaysWhy(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka.with("group.instance.id", "twin"), 1)) {
            Worker first = queue.start(queue.worker().handle(queue.text, (value, task) -> {}));
            eventually().until(() -> first.health().ready());
            queue.start(Worker.builder(queue.kafka).handle(queue.text, (value, task) -> {}));
            eventually().until(() -> !first.health().live());

            assertThatThrownBy(first::awaitTermination)
                    .isInstanceOf(SluiceException.class)
                    .hasMessageContaining("group.instance.id");
            queue.send("k", "for the second");
            queue.awaitEmpty();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aWorkerThatCannotShareItsGroupSaysWhyAndJoinsWhenTheOthersLeave(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            var eager = kafka.with("partition.assignment.strategy", RangeAssignor.class.getName());
            Worker first = queue.start(Worker.builder(eager).handle(queue.text, (value, task) -> {}));
            eventually().until(() -> first.health().ready());

            Worker second = queue.start(queue.worker().handle(queue.text, (value, task) -> {}));
            eventually()
                    .untilAsserted(() -> assertThat(second.health().problems())
                            .anyMatch(problem -> problem.contains("waiting for them to leave")));
            first.close();

            queue.send("k", "for the second");
            queue.awaitEmpty();
        }
    }

    private static ConsumerGroupDescription rebalanced(KafkaConnection kafka) {
        try (var load = new Load(kafka)) {
            load.rebalance(kafka);
            load.finish();
            String group = load.queue.fleet.group();
            return TestQueue.get(load.queue
                            .admin
                            .describeConsumerGroups(List.of(group))
                            .all())
                    .get(group);
        }
    }
}
