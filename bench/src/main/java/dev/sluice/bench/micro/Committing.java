package dev.sluice.bench.micro;

import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.consumer.internal.schedule.Job;
import org.openjdk.jmh.annotations.Benchmark;

/** One partition's checkpoint, with 6,000 tasks waiting among finished ones and 100 keys retrying. */
public class Committing extends Brief {
    private final Backlog backlog = new Backlog(1_000);
    private final CommitNote note;
    private final String text;

    public Committing() {
        for (int i = 0; i < 2_100; i++) {
            Job job = backlog.take(0);
            if (i % 21 == 0) {
                backlog.core.retry(job, 1_000, true, 0, null, 0);
            } else {
                backlog.core.finish(job, 0);
            }
        }
        note = new CommitNote.Inline(backlog.checkpoint());
        text = CheckpointCodec.encode(note);
    }

    @Benchmark
    public Checkpoint snapshot() {
        return backlog.checkpoint();
    }

    @Benchmark
    public String encode() {
        return CheckpointCodec.encode(note);
    }

    @Benchmark
    public CommitNote decode() {
        return CheckpointCodec.decode(text).orElseThrow();
    }
}
