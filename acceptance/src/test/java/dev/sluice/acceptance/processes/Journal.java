package dev.sluice.acceptance.processes;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Verdict;
import java.io.FileOutputStream;
import java.io.IOError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * What one worker process did. Each entry is handed to the operating system before the handler goes on, so it
 * survives {@code kill -9}.
 */
public final class Journal {
    private static final int ENTRY_BYTES = 16;

    public enum Step {
        STARTED,
        SUCCEEDED,
        FAILED,
        REJECTED,
        CANCELLED,
        /** Cancelled because its partition had gone to another worker. */
        REVOKED,
        DEAD_LETTERED,
        COMMITTED,
        /** In place of a task's number, how many tasks are in memory. */
        BUFFERED
    }

    /** @param nanos from {@link System#nanoTime}, which is one clock for all the processes of a machine */
    public record Entry(long nanos, int task, int attempt, Step step) {}

    private final FileOutputStream file;

    public Journal(Path path) throws IOException {
        file = new FileOutputStream(path.toFile(), true);
    }

    /** Oldest first, and empty if the worker has not come far enough to write one. */
    public static List<Entry> read(Path path) {
        try {
            List<Entry> entries = new ArrayList<>();
            var bytes = ByteBuffer.wrap(Files.exists(path) ? Files.readAllBytes(path) : new byte[0]);
            Step[] steps = Step.values();
            while (bytes.remaining() >= ENTRY_BYTES) {
                entries.add(new Entry(bytes.getLong(), bytes.getInt(), bytes.getShort(), steps[bytes.getShort()]));
            }
            return entries;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes down the start and the end of each of the handler's attempts. */
    public <T> Handler<T> recording(ToIntFunction<T> numberOf, Handler<T> handler) {
        return (payload, task) -> {
            int number = numberOf.applyAsInt(payload);
            write(Step.STARTED, number, task.attempt());
            Step end = Step.FAILED;
            try {
                handler.handle(payload, task);
                end = Step.SUCCEEDED;
            } catch (Verdict verdict) {
                end = verdict.kind() == Verdict.Kind.REJECT ? Step.REJECTED : Step.FAILED;
                throw verdict;
            } finally {
                Step step = task.cancellation()
                        .map(why -> why == CancelReason.REVOKED ? Step.REVOKED : Step.CANCELLED)
                        .orElse(end);
                write(step, number, task.attempt());
            }
        };
    }

    @SuppressWarnings("EnumOrdinal") // A journal is read by the build that wrote it.
    public synchronized void write(Step step, int task, int attempt) {
        try {
            file.write(ByteBuffer.allocate(ENTRY_BYTES)
                    .putLong(System.nanoTime())
                    .putInt(task)
                    .putShort((short) attempt)
                    .putShort((short) step.ordinal())
                    .array());
        } catch (IOException e) {
            throw new IOError(e);
        }
    }
}
