package dev.sluice.bench.fleet;

import dev.sluice.bench.workload.Job;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;

/**
 * One worker process with the default settings, which stops when its input ends. Its arguments are the bootstrap
 * servers, the queue, the {@link Board}'s file and its own number.
 */
public final class Member {
    /** Long enough that the slots are the limit, even with eight workers on two cores. */
    private static final int WAIT_MILLIS = 50;

    private Member() {}

    public static void main(String[] args) throws IOException {
        Board board = new Board(Path.of(args[2]));
        int number = Integer.parseInt(args[3]);
        Worker worker = Worker.builder(KafkaConnection.to(args[0]))
                .metrics(new SimpleMeterRegistry())
                .handle(TaskType.bytes(args[1], null), (json, task) -> {
                    Job job = Job.peek(json, false);
                    if (board.begin(job)) {
                        if (!board.isHurried()) {
                            Thread.sleep(WAIT_MILLIS);
                        }
                        board.end(job, number);
                    }
                })
                .start();
        try (worker) {
            System.in.readAllBytes();
        }
    }
}
