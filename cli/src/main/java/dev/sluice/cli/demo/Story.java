package dev.sluice.cli.demo;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.producer.Publisher;
import dev.sluice.producer.Receipt;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The demo's chapters, once its broker is up. */
final class Story implements AutoCloseable {
    private static final int PHOTOS = 2000;
    private static final int ALBUMS = 500;
    private static final int CORRUPT = 1313;
    private static final int WORKERS = 3;
    private static final Duration MEASUREMENT = Duration.ofSeconds(5);
    private static final Duration WARM_UP = Duration.ofSeconds(2);
    private static final Fleet FLEET = Fleet.of(Thumbnails.TYPE.queue());

    private final Stage stage;
    private final KafkaConnection kafka;
    private final Consumer<String> sluice;
    private final Runnable checkStop;
    private final Tally tally = new Tally();
    private final Photos photos;
    private final Crew crew;
    private final Watch watch;
    private final SluiceAdmin admin;

    /** {@code sluice} runs a command line as the viewer would. {@code checkStop} throws after Ctrl-C. */
    Story(Stage stage, Path folder, KafkaConnection kafka, Consumer<String> sluice, Runnable checkStop)
            throws IOException {
        this.stage = stage;
        this.kafka = kafka;
        this.sluice = sluice;
        this.checkStop = checkStop;
        photos = new Photos(folder);
        crew = new Crew(folder, kafka.bootstrapServers(), tally);
        watch = new Watch(stage, crew, tally, PHOTOS, checkStop);
        admin = SluiceAdmin.connect(kafka);
    }

    void tell() throws IOException, InterruptedException {
        publish();
        scaleOut(runOneWorker());
        redrive();
        checkTotals();
    }

    private void publish() throws IOException {
        stage.chapter("Publish " + PHOTOS + " tasks");
        stage.say("Each makes a thumbnail of a photo, then waits " + Thumbnails.UPLOAD_MILLIS
                + " ms as an upload would.");
        photos.createFolders();
        for (int photo = 0; photo < PHOTOS; photo++) {
            checkStop.run();
            photos.generate(photo);
            stage.progress("generating photos: " + photo + "/" + PHOTOS);
        }
        photos.corrupt(CORRUPT);
        int partitions = admin.create(FLEET, Topics.DEFAULT_PARTITIONS);
        try (Publisher publisher = Publisher.connect(kafka)) {
            List<CompletableFuture<Receipt>> receipts = new ArrayList<>();
            for (int photo = 0; photo < PHOTOS; photo++) {
                receipts.add(publisher.publish(Thumbnails.TYPE
                        .task(new Thumbnails.Photo(photo))
                        .id(Photos.name(photo))
                        .key("album-" + photo % ALBUMS)));
            }
            receipts.forEach(CompletableFuture::join);
        }
        stage.say("Kafka has them in " + partitions + " partitions, keyed by album. One photo is corrupt.");
    }

    private long runOneWorker() throws IOException, InterruptedException {
        stage.chapter("Run one worker");
        stage.say("Process " + crew.add() + " runs " + Crew.CONCURRENCY + " tasks at a time.");
        watch.until("the buffer to fill", () -> tally.done() > 0 && watch.paused() > 0);
        stage.say("Its buffer takes about " + Thumbnails.BUFFER + " tasks and is full, so " + watch.paused()
                + " partitions are paused.");
        stage.say("The rest of the backlog waits in Kafka, not in memory.");
        long rate = watch.rate(MEASUREMENT);
        stage.say("One worker: " + rate + " tasks/s.");
        return rate;
    }

    private void scaleOut(long before) throws IOException, InterruptedException {
        stage.chapter("Add two more workers");
        stage.say("Processes " + crew.add() + " and " + crew.add() + " take over their share of the partitions.");
        watch.until(
                "the workers to join",
                () -> watch.working() == WORKERS && watch.partitions() == Topics.DEFAULT_PARTITIONS);
        watch.rate(WARM_UP);
        long rate = watch.rate(MEASUREMENT);
        stage.say(String.format(
                Locale.ROOT,
                "Three workers: %d tasks/s, %.1f times as many.",
                rate,
                rate / (double) Math.max(1, before)));
        watch.until("the queue to empty", () -> tally.done() >= PHOTOS - 1 && admin.isEmpty(FLEET));
    }

    private void redrive() throws IOException, InterruptedException {
        stage.chapter("Inspect the dead letter, mend its photo and redrive it");
        sluice.accept("dlq list " + FLEET.queue());
        sluice.accept("dlq show " + FLEET.queue() + " " + Photos.name(CORRUPT));
        photos.generate(CORRUPT);
        stage.say(Photos.name(CORRUPT) + ".png is replaced with a good copy.");
        sluice.accept("dlq redrive " + FLEET.queue() + " " + Photos.name(CORRUPT));
        watch.until("the redriven task", () -> tally.done() >= PHOTOS && admin.isEmpty(FLEET));
        sluice.accept("status " + FLEET.queue());
    }

    private void checkTotals() throws IOException, InterruptedException {
        stage.chapter("Stop the workers and check the totals");
        crew.stop();
        int right = 0;
        for (int photo = 0; photo < PHOTOS; photo++) {
            right += photos.hasRightThumbnail(photo) ? 1 : 0;
        }
        FleetStatus status = admin.status(FLEET);
        check("thumbnails with the right pixels", right, PHOTOS);
        check("files in the thumbnail folder", photos.thumbnailFiles(), PHOTOS);
        check("successful attempts", tally.done(), PHOTOS);
        check(
                "retries",
                tally.failed(),
                IntStream.range(0, PHOTOS).map(Thumbnails::failuresOf).sum());
        check("dead-lettered", tally.rejected(), 1);
        check("dead letters left", status.dead(), 0);
        check("tasks left", status.backlog() + status.delayed(), 0);
    }

    private void check(String what, long actual, long expected) {
        if (actual != expected) {
            throw new SluiceException("the demo's totals are wrong: " + actual + " " + what + ", not " + expected);
        }
        stage.say(String.format(Locale.ROOT, "ok %5d %s", actual, what));
    }

    @Override
    public void close() {
        try (admin) {
            crew.close();
        }
    }
}
