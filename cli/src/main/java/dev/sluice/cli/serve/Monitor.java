package dev.sluice.cli.serve;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.NotFoundException;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.admin.Trends;
import dev.sluice.common.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads every fleet's status again and again, so that any number of viewers cost Kafka the same. Thread-safe. */
final class Monitor implements AutoCloseable {
    private static final Duration WATCHED = Duration.ofSeconds(2);
    private static final Duration UNWATCHED = Duration.ofSeconds(15);
    private static final int READERS = 4;

    /**
     * One look at the cluster.
     *
     * @param unreadable why, for each fleet that has no status
     * @param problem why no later round could be made
     */
    record Round(
            Instant at,
            List<FleetStatus> statuses,
            Map<Fleet, String> unreadable,
            @Nullable String problem) {}

    private final SluiceAdmin admin;
    private final Trends trends = new Trends();
    private final History history = new History();
    private final ExecutorService threads =
            Executors.newFixedThreadPool(READERS + 1, job -> new Thread(job, "sluice-monitor"));
    private final Semaphore asked = new Semaphore(0);
    private final CompletableFuture<Boolean> hasRound = new CompletableFuture<>();
    private volatile Round latest = new Round(Instant.now(), List.of(), Map.of(), "Kafka has not answered yet");

    Monitor(SluiceAdmin admin) {
        this.admin = admin;
    }

    void start() {
        threads.execute(this::run);
    }

    /** Answers at once, except before the first round. Being asked keeps the rounds frequent. */
    Round latest() throws InterruptedException, ExecutionException {
        if (asked.availablePermits() == 0) {
            asked.release();
        }
        try {
            hasRound.get(UNWATCHED.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            // The first value says so.
        }
        return latest;
    }

    Trends trends() {
        return trends;
    }

    History history() {
        return history;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void run() {
        try {
            while (!threads.isShutdown()) {
                asked.drainPermits();
                look();
                hasRound.complete(true);
                Thread.sleep(WATCHED.toMillis());
                boolean unused = asked.tryAcquire(UNWATCHED.minus(WATCHED).toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void look() throws InterruptedException {
        try {
            Round round = read();
            trends.record(round.statuses());
            history.record(round.at(), round.statuses(), trends);
            latest = round;
        } catch (RuntimeException e) {
            Round last = latest;
            latest = new Round(last.at(), last.statuses(), last.unreadable(), describe(e));
        }
    }

    private Round read() throws InterruptedException {
        Map<Fleet, Future<FleetStatus>> reads = new LinkedHashMap<>();
        admin.fleets().forEach(fleet -> reads.put(fleet, threads.submit(() -> admin.status(fleet))));
        List<FleetStatus> statuses = new ArrayList<>();
        Map<Fleet, String> unreadable = new LinkedHashMap<>();
        for (var read : reads.entrySet()) {
            try {
                statuses.add(read.getValue().get());
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof NotFoundException)) {
                    unreadable.put(read.getKey(), describe(e));
                }
            }
        }
        return new Round(Instant.now(), statuses, unreadable, null);
    }

    private String describe(Exception error) {
        return threads.isShutdown()
                ? "the server is stopping"
                : String.valueOf(Replies.explain(error).getMessage());
    }
}
