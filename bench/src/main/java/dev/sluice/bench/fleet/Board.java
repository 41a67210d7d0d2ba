package dev.sluice.bench.fleet;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sluice.bench.workload.Job;
import dev.sluice.bench.workload.Workload;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Counts and key order for a whole fleet, as atomic numbers in a file that each of its processes maps. */
public final class Board {
    public static final int MOST_WORKERS = 16;

    private static final VarHandle CELL = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final int HURRY = 0;
    private static final int VIOLATIONS = 1;
    private static final int COUNTS = 2;
    /** For each key, twice the number of its tasks that have ended, plus one while the next runs. */
    private static final int KEYS = COUNTS + MOST_WORKERS;

    private final ByteBuffer cells;

    /** @param file empty, or in use by another board */
    public Board(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
            cells = channel.map(FileChannel.MapMode.READ_WRITE, 0, at(KEYS + Workload.MOST_KEYS));
        }
    }

    /** Returns false, and counts a violation, if the task is a repeat, is early, or overlaps another of its key. */
    boolean begin(Job job) {
        int turn = 2 * (job.seq() - Job.RAISE);
        boolean inTurn = CELL.compareAndSet(cells, keyOf(job), turn, turn + 1);
        if (!inTurn) {
            increment(at(VIOLATIONS));
        }
        return inTurn;
    }

    void end(Job job, int worker) {
        increment(keyOf(job));
        increment(at(COUNTS + worker));
    }

    /** Has the handlers stop waiting, so that the rest of the backlog can be checked in little time. */
    public void hurry() {
        increment(at(HURRY));
    }

    boolean isHurried() {
        return read(HURRY) > 0;
    }

    public int violations() {
        return read(VIOLATIONS);
    }

    public int doneBy(int worker) {
        return read(COUNTS + worker);
    }

    private int read(int cell) {
        return (int) CELL.getVolatile(cells, at(cell));
    }

    private void increment(int position) {
        CELL.getAndAdd(cells, position, 1);
    }

    private static int keyOf(Job job) {
        return at(KEYS + job.key() - Job.RAISE);
    }

    private static int at(int cell) {
        return cell * Integer.BYTES;
    }
}
