package dev.sluice.cli.demo;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import javax.imageio.IIOException;

/** What the demo's workers run. Each attempt ends with a line on stdout, from which the demo tells its story. */
public final class Thumbnails implements Handlers {
    /** A task's payload. */
    public record Photo(int number) {}

    static final TaskType<Photo> TYPE = TaskType.json("thumbnails", "thumbnail", Photo.class);

    static final String DONE = "done";
    static final String FAILED = "failed";
    static final String REJECTED = "rejected";

    static final int UPLOAD_MILLIS = 200;
    /** Far below the default, so that a few thousand tasks fill it. */
    static final int BUFFER = 200;

    private final Photos photos = new Photos(Path.of(""));

    /** The upload of one photo fails three times, and that of every few hundredth fails once. */
    static int failuresOf(int photo) {
        return photo == 7 ? 3 : photo % 500 == 250 ? 1 : 0;
    }

    @Override
    public void register(Worker.Builder worker) {
        Thread watch = new Thread(Thumbnails::haltWithDemo, "demo-watch");
        watch.setDaemon(true);
        watch.start();
        worker.buffer(BUFFER, 16 << 20).handle(TYPE, this::handle);
    }

    private void handle(Photo photo, TaskContext task) throws IOException, InterruptedException {
        BufferedImage thumbnail;
        try {
            thumbnail = photos.shrinkOriginal(photo.number());
        } catch (IIOException e) {
            tell(REJECTED, photo, task);
            throw Verdict.reject(Photos.name(photo.number()) + ".png is corrupt: " + e.getMessage());
        }
        Thread.sleep(UPLOAD_MILLIS);
        if (task.attempt() <= failuresOf(photo.number())) {
            tell(FAILED, photo, task);
            throw Verdict.retry("the upload failed: 503 Service Unavailable");
        }
        photos.saveThumbnail(photo.number(), thumbnail);
        tell(DONE, photo, task);
    }

    private static void tell(String outcome, Photo photo, TaskContext task) {
        System.out.println(outcome + " " + photo.number() + " " + task.attempt());
    }

    /** The demo holds the other end of stdin, so its end means that the demo was killed. */
    private static void haltWithDemo() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // The same as its end.
        }
        Runtime.getRuntime().halt(1);
    }
}
