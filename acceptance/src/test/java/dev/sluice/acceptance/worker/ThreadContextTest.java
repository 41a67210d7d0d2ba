package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Every handler starts with the worker's class loader and nobody's thread-locals. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadContextTest {
    private static final int TASKS = 20;

    private record Context(String user, ClassLoader loader) {}

    private final InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
    private final ClassLoader foreign = new ClassLoader("foreign", getClass().getClassLoader()) {};
    private final List<Context> seen = new CopyOnWriteArrayList<>();

    @AutoClose
    private final TestQueue queue;

    ThreadContextTest(KafkaConnection kafka) {
        queue = new TestQueue(kafka, 1);
    }

    @Test
    void theThreadThatCompletesAnAsyncTaskPassesNothingToLaterHandlers() throws InterruptedException {
        var async = TaskType.serde(queue.name, "async", Serdes.String());
        var blocking = TaskType.serde(queue.name, "blocking", Serdes.String());
        List<CompletableFuture<String>> stages = new CopyOnWriteArrayList<>();
        try (var publisher = Publisher.connect(queue.kafka)) {
            for (var type : List.of(async, blocking)) {
                for (int i = 0; i < TASKS; i++) {
                    publisher.publish(type.task("").key("k" + i)).join();
                }
            }
        }
        // They all run at once, so the worker has to start threads as the stages complete.
        var together = new CountDownLatch(TASKS);
        Context clean = context();
        queue.start(queue.worker()
                .concurrency(TASKS)
                .handleAsync(async, (value, task) -> {
                    var stage = new CompletableFuture<String>();
                    stages.add(stage);
                    return stage;
                })
                .handle(blocking, (value, task) -> {
                    seen.add(context());
                    together.countDown();
                    together.await();
                }));
        soon().until(() ->
                stages.size() == TASKS && stages.stream().allMatch(stage -> stage.getNumberOfDependents() > 0));

        Thread request = new Thread(() -> {
            user.set("ann");
            stages.forEach(stage -> stage.complete("done"));
        });
        request.setContextClassLoader(foreign);
        request.start();
        request.join();
        queue.awaitEmpty();

        assertThat(seen).hasSize(TASKS).containsOnly(clean);
    }

    @Test
    void theThreadThatStartsAWorkerGivesItsClassLoaderButNoThreadLocal() throws InterruptedException {
        queue.sendNumbered(TASKS, i -> "k" + i);
        Thread starter = new Thread(() -> {
            user.set("ann");
            queue.start(queue.worker().handle(queue.text, (value, task) -> seen.add(context())));
        });
        starter.setContextClassLoader(foreign);
        starter.start();
        starter.join();
        queue.awaitEmpty();

        assertThat(seen).hasSize(TASKS).containsOnly(new Context(null, foreign));
    }

    @Test
    void aHandlerThatChangesItsClassLoaderDoesNotAffectTheNext() {
        queue.sendNumbered(TASKS, i -> "k");
        Context clean = context();
        queue.start(queue.worker().concurrency(1).handle(queue.text, (value, task) -> {
            seen.add(context());
            Thread.currentThread().setContextClassLoader(foreign);
        }));
        queue.awaitEmpty();

        assertThat(seen).hasSize(TASKS).containsOnly(clean);
    }

    private Context context() {
        return new Context(user.get(), Thread.currentThread().getContextClassLoader());
    }
}
