package dev.sluice.acceptance.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.admin.DeadLetterFilter;
import dev.sluice.admin.Selection.Pace;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.AttemptEnd;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IsolatedInterceptorsTest {
    private static final TaskType<String> JOB = TaskType.json("isolated-intercepted", "job", String.class);
    private static final ThreadLocal<String> USER = ThreadLocal.withInitial(() -> "nobody");
    private static final BlockingQueue<AttemptEnd> ENDS = new LinkedBlockingQueue<>();

    public static final class Refusing implements Handlers {
        @Override
        public void register(Worker.Builder worker) {
            worker.intercept((task, next) -> {
                next.whenEnded(ENDS::add);
                USER.set("ada");
                try {
                    next.run();
                } finally {
                    USER.remove();
                }
            });
            worker.handle(JOB, (job, task) -> {
                throw Verdict.reject("as " + USER.get() + ", redriven " + task.redrives());
            });
        }
    }

    @Test
    @SuppressWarnings("try") // The worker only has to run.
    void interceptorsStayInTheWorkerAndTheChildKnowsOfARedrive(KafkaConnection kafka) throws InterruptedException {
        try (var worker = Worker.builder(kafka)
                        .concurrency(1)
                        .isolate(Refusing.class, "64m")
                        .start();
                var publisher = Publisher.connect(kafka);
                var admin = SluiceAdmin.connect(kafka)) {
            assertThat(publisher.call(JOB.task("a"), String.class)).failsWithin(Duration.ofMinutes(2));
            assertThat(nextError()).isEqualTo("as nobody, redriven 0");

            admin.deadLetters(Fleet.of(JOB.queue()))
                    .select(DeadLetterFilter.all())
                    .redrive(Pace.UNLIMITED);

            assertThat(nextError()).isEqualTo("as nobody, redriven 1");
        }
    }

    /** A child that is slow to start postpones the task first. */
    private static String nextError() throws InterruptedException {
        AttemptEnd end = ENDS.take();
        return end.outcome() == AttemptEnd.Outcome.DEAD ? end.error() : nextError();
    }
}
