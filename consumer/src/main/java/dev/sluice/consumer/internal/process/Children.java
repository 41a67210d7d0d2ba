package dev.sluice.consumer.internal.process;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.common.internal.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;

/** The living children of one handler, and the platform threads that serve them. Thread-safe. */
final class Children implements AutoCloseable {
    private final ProcessGroups groups = new ProcessGroups();
    private final Set<Child> living = ConcurrentHashMap.newKeySet();
    private final CountDownLatch stopping = new CountDownLatch(1);

    /** Never shut down, so that a child started during {@link #close} is still buried. Idle threads end. */
    private final Executor threads =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 2, SECONDS, new SynchronousQueue<>(), job -> {
                Thread thread = new Thread(job, "sluice-process");
                thread.setDaemon(true);
                return thread;
            });

    /** Has the shell parse the command without running it. */
    void checkSyntax(String command) {
        if (command.isBlank()) {
            throw new IllegalArgumentException("the command to run is empty");
        }
        ChildLog log = ChildLog.silent();
        String problem;
        try {
            Exit exit = start(List.of("-n", "-c", command), Map.of(), log, ChildLog.MAX_LINE, log::stdout, log::stderr)
                    .exit()
                    .join();
            if (exit.status() == 0) {
                return;
            }
            problem = exit.describe();
        } catch (IOException e) {
            problem = String.valueOf(e.getMessage());
        }
        close();
        throw new IllegalArgumentException(cannotStart(command, problem));
    }

    static String cannotStart(String command, String problem) {
        return "cannot start " + Text.quote(command) + ": " + Text.line(problem);
    }

    /** Starts {@code sh} with these arguments. Not interruptible, so that no child is left without an owner. */
    Child start(
            List<String> arguments,
            Map<String, String> environment,
            ChildLog log,
            int maxLine,
            Consumer<String> stdout,
            Consumer<String> stderr)
            throws IOException {
        CompletableFuture<Child> started = new CompletableFuture<>();
        threads.execute(() -> {
            try {
                Child child = new Child(groups.shell(arguments, environment), log, threads);
                living.add(child);
                var unused = child.exit().whenComplete((exit, error) -> living.remove(child));
                child.watch(groups, maxLine, stdout, stderr);
                started.complete(child);
            } catch (IOException | RuntimeException | Error e) {
                started.completeExceptionally(e);
            }
        });
        try {
            return started.join();
        } catch (CompletionException e) {
            throw new IOException(e.getCause() == null ? null : e.getCause().getMessage(), e);
        }
    }

    void run(Runnable job) {
        threads.execute(job);
    }

    Set<Child> living() {
        return Set.copyOf(living);
    }

    void stopping() {
        stopping.countDown();
    }

    /** Whether the child fell to the worker's own stop. It can get the signal a moment before this JVM acts on it. */
    boolean fellToStop(Child child, Exit exit) throws InterruptedException {
        return child.wasKilled() || (exit.byStopSignal() && (stopping.await(1, SECONDS) || jvmIsExiting()));
    }

    private static boolean jvmIsExiting() {
        try {
            Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
            return false;
        } catch (IllegalStateException e) {
            return true;
        }
    }

    @Override
    public void close() {
        stopping();
        living().forEach(Child::kill);
        groups.close();
    }
}
