package dev.sluice.bench.micro;

import dev.sluice.bench.workload.Job;
import dev.sluice.bench.workload.Jobs;
import dev.sluice.bench.workload.Variant;
import dev.sluice.bench.workload.Workload;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.common.internal.wire.FailedAttempt;
import dev.sluice.common.internal.wire.NewTask;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.openjdk.jmh.annotations.Benchmark;

/** A 200-byte task's JSON, and its headers when it is published, read, and sent round for a retry. */
public class Wire extends Brief {
    private final TaskType<Job> type = TaskType.json("jobs", "job", Job.class);
    private final Job job = new Jobs(Workload.JSON, Variant.PLAIN, 1).next();
    private final Task<Job> task = type.task(job).key(job.orderingKey());
    private final String id = "0".repeat(26);
    private final Instant now = Instant.now();
    private final List<FailedAttempt> failures = List.of(new FailedAttempt(1, now, "java.io.IOException: down"));
    private final ConsumerRecord<byte[], byte[]> published = record(writeNewHeaders());
    private final ConsumerRecord<byte[], byte[]> retry = record(writeRetryHeaders());

    @Benchmark
    public byte[] writeJson() {
        return type.codec().encode(type.queue(), published.headers(), job);
    }

    @Benchmark
    public Job readJson() {
        return type.codec().decode(type.queue(), published.headers(), published.value());
    }

    @Benchmark
    public Headers writeNewHeaders() {
        return NewTask.of(task, id, InstantSource.system()).headers();
    }

    @Benchmark
    public Envelope readNewHeaders() {
        return Envelope.ofNew(published);
    }

    @Benchmark
    public List<Header> writeRetryHeaders() {
        return Envelope.ofNew(published).after(1, failures).toRetry(now);
    }

    @Benchmark
    public Envelope readRetryHeaders() {
        return Envelope.ofForwarded(retry);
    }

    private ConsumerRecord<byte[], byte[]> record(Iterable<Header> headers) {
        var record = new ConsumerRecord<>(type.queue(), 0, 0, task.key(), job.toJson());
        headers.forEach(record.headers()::add);
        return record;
    }
}
