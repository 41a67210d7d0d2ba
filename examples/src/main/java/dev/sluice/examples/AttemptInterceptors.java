package dev.sluice.examples;

import dev.sluice.consumer.AttemptEnd;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import java.util.function.Consumer;

/** Code around every attempt. */
final class AttemptInterceptors {
    private AttemptInterceptors() {}

    static void runAsUser(Worker.Builder builder, ThreadLocal<String> currentUser) {
        // @start region=run-as-user
        builder.intercept((task, next) -> {
            String user = task.header("user");
            if (user == null) {
                throw Verdict.reject("the task names no user");
            }
            currentUser.set(user);
            try {
                next.run(); // later interceptors, then the handler
            } finally {
                currentUser.remove(); // this thread will run other tasks
            }
        });
        // @end
    }

    static void alertOnDeath(Worker.Builder builder, Consumer<String> alerts) {
        // @start region=alert-on-death
        builder.intercept((task, next) -> {
            next.whenEnded(end -> {
                if (end.outcome() == AttemptEnd.Outcome.DEAD) {
                    alerts.accept(end.task().id() + ": " + end.error());
                }
            });
            next.run();
        });
        // @end
    }
}
