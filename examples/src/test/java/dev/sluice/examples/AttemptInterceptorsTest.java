package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.TaskType;
import dev.sluice.testkit.InMemoryQueue;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AttemptInterceptorsTest {
    private static final TaskType<String> NOTE = TaskType.json("notes", "note", String.class);
    private static final ThreadLocal<String> USER = new ThreadLocal<>();

    @Test
    void aTaskRunsAsItsUserAndOneWithNoUserRaisesAnAlert() {
        List<String> alerts = new ArrayList<>();
        var queue = InMemoryQueue.of(worker -> {
            AttemptInterceptors.alertOnDeath(worker, alerts::add);
            AttemptInterceptors.runAsUser(worker, USER);
            worker.handle(NOTE, (note, task) -> task.result(USER.get()));
        });
        queue.publish(NOTE.task("signed").header("user", "ada"));
        queue.publish(NOTE.task("unsigned").id("n-2"));

        queue.runUntilIdle();

        assertThat(queue.successes(NOTE)).extracting("result").containsExactly("ada");
        assertThat(alerts).containsExactly("n-2: the task names no user");
        assertThat(USER.get()).isNull();
    }
}
