package dev.sluice.acceptance.processes;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.Worker;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A worker process whose handler keeps memory for ever. */
public final class LeakingWorker implements Handlers {
    static final String QUEUE = "leak.queue";
    static final String BYTES = "leak.bytes";

    private static final int BYTES_PER_TASK = 100_000;
    private static final Queue<byte[]> LEAK = new ConcurrentLinkedQueue<>();

    /** Takes the brokers. */
    public static void main(String[] args) throws InterruptedException {
        Worker.Builder builder = Worker.builder(KafkaConnection.to(args[0]));
        new LeakingWorker().register(builder);
        try (Worker worker = builder.start()) {
            worker.awaitTermination();
        }
    }

    @Override
    public void register(Worker.Builder worker) {
        int bytes = Integer.getInteger(BYTES);
        worker.handle(TaskType.bytes(System.getProperty(QUEUE), null), (payload, task) -> {
            for (int kept = 0; kept < BYTES_PER_TASK; kept += bytes) {
                LEAK.add(new byte[bytes]);
            }
        });
    }
}
