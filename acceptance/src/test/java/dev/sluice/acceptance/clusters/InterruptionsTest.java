package dev.sluice.acceptance.clusters;

import static dev.sluice.acceptance.clusters.SecuredBroker.SECRET;
import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sluice.acceptance.worker.Runs;
import dev.sluice.acceptance.worker.TestQueue;
import dev.sluice.consumer.Health;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cluster is away or says no for a while. The worker says so, and then carries on by itself. */
class InterruptionsTest {
    /** Longer than a worker's session, and than the timeout of any of its writes. */
    private static final Duration A_WHILE = Duration.ofSeconds(16);

    private static SecuredBroker secured;

    @BeforeAll
    static void start(@TempDir Path keys) {
        secured = new SecuredBroker(keys);
    }

    @AfterAll
    static void stop() {
        secured.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(CONCURRENT)
    void aWorkerIsUnreadyWhileTheBrokerIsAway(String protocol) {
        try (var broker = EmbeddedBroker.builder().start();
                var queue = new TestQueue(broker.connection(), 2)) {
            var worker = Worker.builder(queue.kafka.with("group.protocol", protocol));

            assertCarriesOn(queue, worker, broker::stop, broker.bootstrapServers(), broker::restart);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(CONCURRENT)
    void aWorkerIsUnreadyWhileItsPasswordIsRefused(String protocol) {
        try (var queue = new TestQueue(secured.plain(), 2)) {
            assertCarriesOn(
                    queue,
                    Worker.builder(secured.userOf(queue.name).with("group.protocol", protocol)),
                    () -> secured.setPassword(queue.name, "another"),
                    "Authentication failed",
                    () -> secured.setPassword(queue.name, SECRET));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aForbiddenDeadLetterWaitsWhileOtherKeysRun() {
        try (var queue = new TestQueue(secured.plain(), 1)) {
            var user = secured.userOf(queue.name);
            Runnable allow = secured.forbid(queue.name, AclOperation.WRITE, queue.fleet.deadLetterTopic());
            List<String> ran = new CopyOnWriteArrayList<>();
            Worker worker = queue.start(Worker.builder(user).handle(queue.text, (value, task) -> {
                ran.add(value);
                if (value.equals("bad")) {
                    throw Verdict.reject("never");
                }
            }));
            queue.send("a", "bad");
            queue.send("a", "behind it");
            eventually()
                    .untilAsserted(() -> assertThat(worker.health().problems())
                            .anySatisfy(problem ->
                                    assertThat(problem).contains(queue.fleet.deadLetterTopic(), "grant", "Write")));
            queue.send("b", "beside it");
            eventually()
                    .until(() ->
                            ran.size() == 2 && queue.sluice.status(queue.fleet).backlog() == 2);

            assertThat(ran).containsExactly("bad", "beside it");
            assertThat(worker.health().ready()).isFalse();
            assertThat(queue.committed(0).offset()).isZero();

            allow.run();
            queue.awaitEmpty();

            assertThat(ran).containsExactly("bad", "beside it", "behind it");
            assertThat(queue.deadLetters()).extracting(TestQueue::value).containsExactly("bad");
            eventually().until(() -> worker.health().ready());
        }
    }

    private static void assertCarriesOn(
            TestQueue queue, Worker.Builder builder, Runnable interrupt, String named, Runnable mend) {
        var runs = new Runs();
        Worker worker = queue.start(builder.handle(queue.text, runs.recording((value, task) -> {
            // Through the delay topic and back, which takes every one of the worker's clients.
            if (task.key() == null && task.attempt() == 1) {
                throw Verdict.retryAfter(Duration.ofSeconds(2), "later");
            }
        })));
        queue.send("k", "0");
        queue.awaitEmpty();
        eventually().until(() -> worker.health().ready());

        interrupt.run();
        eventually().untilAsserted(() -> assertThat(worker.health().problems()).anyMatch(p -> p.contains(named)));
        eventually()
                .during(A_WHILE)
                .failFast(() -> assertUnready(worker.health()))
                .until(() -> true);
        mend.run();

        queue.send(null, "1");
        eventually()
                .untilAsserted(() -> assertThat(worker.health().ready())
                        .as(worker.health()::toString)
                        .isTrue());
        eventually().until(() -> queue.sluice.isEmpty(queue.fleet));
        runs.assertEachOnceInKeyOrder(2);
    }

    private static void assertUnready(Health health) {
        assertThat(health.live()).as(health::toString).isTrue();
        assertThat(health.ready()).as(health::toString).isFalse();
        assertThat(health.problems()).isNotEmpty().noneMatch(problem -> problem.contains(SECRET));
    }
}
