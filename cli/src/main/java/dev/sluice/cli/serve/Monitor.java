package dev.sluice.cli.serve;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.NotFoundException;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.admin.Statuses;
import dev.sluice.admin.Trends;
import dev.sluice.common.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads every fleet's status again and again, so that any number of viewers cost Kafka the same. Thread-safe. */
final class Monitor implements AutoCloseable {
    private static final Duration WATCHED = Duration.ofSeconds(2);
    private static final Duration UNWATCHED = Duration.ofSeconds(15);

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
    private final ExecutorService thread = Executors.newSingleThreadExecutor(job -> new Thread(job, "sluice-monitor"));
    private final Semaphore asked = new Semaphore(0);
    private final CompletableFuture<Boolean> hasRound = new CompletableFuture<>();
    private volatile Round latest = new Round(Instant.now(), List.of(), Map.of(), "Kafka has not answered yet");

    Monitor(SluiceAdmin admin) {
        this.admin = admin;
    }

    void start() {
        thread.execute(this::run);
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
        thread.shutdownNow();
    }

    private void run() {
        try {
            while (!thread.isShutdown()) {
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

    private void look() {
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

    private Round read() {
        Statuses statuses = admin.statuses(admin.fleets());
        Map<Fleet, String> unreadable = new LinkedHashMap<>();
        statuses.unreadable().forEach((fleet, error) -> {
            if (!(error instanceof NotFoundException)) {
                unreadable.put(fleet, describe(error));
            }
        });
        return new Round(Instant.now(), statuses.read(), unreadable, null);
    }

    private String describe(Exception error) {
        return thread.isShutdown()
                ? "the server is stopping"
                : String.valueOf(Replies.explain(error).getMessage());
    }
}
