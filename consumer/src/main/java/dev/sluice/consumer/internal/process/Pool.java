package dev.sluice.consumer.internal.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.common.internal.text.Durations;
import dev.sluice.common.internal.text.Text;
import dev.sluice.consumer.Verdict;
import io.github.resilience4j.core.IntervalFunction;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a number of children running, each under a thread of its own that replaces it. Thread-safe. */
final class Pool implements Pooled, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Pool.class);
    private static final IntervalFunction BACKOFF = IntervalFunction.ofExponentialBackoff(50, 2, 2000);

    private static final int FAILED_STARTS_TO_STOP = 3;
    private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(2);

    private final Program program;
    private final int size;
    private final Children children;
    private final Places places;

    private final CompletableFuture<Void> works = new CompletableFuture<>();
    private final CompletableFuture<String> broken = new CompletableFuture<>();
    private final CountDownLatch closed = new CountDownLatch(1);

    Pool(Program program, int size, Children children) {
        if (size < 1 || size > MAX_SIZE) {
            throw new IllegalArgumentException(
                    "a pool's concurrency must be from 1 to " + MAX_SIZE + " processes, but was " + size);
        }
        this.program = program;
        this.size = size;
        this.children = children;
        this.places = new Places(
                size, () -> children.run(this::keepOneChild), spare -> children.run(() -> dismiss(spare.child())));
    }

    void start() {
        limit(size);
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public void limit(int most) {
        places.limit(most);
    }

    /** Completed by whoever sees that the command can start. */
    CompletableFuture<Void> works() {
        return works;
    }

    CompletableFuture<String> broken() {
        return broken;
    }

    String cannotStart(String problem) {
        return Children.cannotStart(program.name(), problem);
    }

    /** Waits for a living child, which is the caller's until it dies or is given back. */
    PoolChild take() throws InterruptedException {
        return take(Duration.ofNanos(Long.MAX_VALUE)).orElseThrow();
    }

    /** Empty if none came in this time. */
    Optional<PoolChild> take(Duration patience) throws InterruptedException {
        long start = System.nanoTime();
        long left = patience.toNanos();
        do {
            if (broken.isDone()) {
                throw Verdict.stopWorker(broken.join());
            }
            if (closed.getCount() == 0) {
                throw Verdict.stopWorker("the pool of " + Text.quote(program.name()) + " was closed before its worker");
            }
            PoolChild next = places.take(Math.min(left, MILLISECONDS.toNanos(100)));
            if (next != null && next.child().isAlive()) {
                return Optional.of(next);
            }
            left = patience.toNanos() - (System.nanoTime() - start);
        } while (left > 0);
        return Optional.empty();
    }

    void giveBack(PoolChild child) {
        places.giveBack(child);
    }

    private static void dismiss(Child child) {
        child.sendLast(new byte[0]);
        child.awaitExit(TIME_TO_LEAVE);
        child.kill();
    }

    private void keepOneChild() {
        int deaths = 0;
        int failedStarts = 0;
        try {
            while (!broken.isDone()
                    && !closed.await(deaths == 0 ? 0 : BACKOFF.apply(deaths), MILLISECONDS)
                    && !places.closeIfSpare()) {
                String problem;
                try {
                    PoolChild current = new PoolChild(children, program);
                    if (current.awaitReady()) {
                        places.ready(current);
                        if (program.greets()) {
                            works.complete(null);
                        }
                    }
                    Exit exit = current.child().exit().join();
                    if (places.ended(current)) {
                        return;
                    }
                    if (closed.getCount() == 0 || children.fellToStop(current.child(), exit)) {
                        deaths = current.child().wasKilled() ? 0 : deaths + 1;
                        continue;
                    }
                    deaths = current.hasReplied() ? 1 : deaths + 1;
                    if (current.isBusy()) {
                        continue;
                    }
                    problem = "it ended by itself with " + exit.describe();
                } catch (IOException e) {
                    deaths++;
                    problem = String.valueOf(e.getMessage());
                }
                if (works.isDone()) {
                    LOG.warn(
                            "replacing an idle pool process in {}: {}",
                            Durations.format(Duration.ofMillis(BACKOFF.apply(deaths))),
                            Text.line(problem));
                } else if (++failedStarts == FAILED_STARTS_TO_STOP) {
                    broken.complete(cannotStart(problem));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Ends each child's input, so that it can leave in good order, then kills those that stay. */
    @Override
    public void close() {
        closed.countDown();
        children.stopping();
        long deadline = System.nanoTime() + TIME_TO_LEAVE.toNanos();
        children.living().forEach(child -> child.sendLast(new byte[0]));
        children.living().forEach(child -> child.awaitExit(Duration.ofNanos(deadline - System.nanoTime())));
        children.close();
    }
}
