package dev.sluice.common.internal.checkpoint;

import dev.sluice.common.internal.checkpoint.Checkpoint.Summary;

/** What Sluice writes into a commit's metadata. */
public sealed interface CommitNote {
    Summary summary();

    /** The whole checkpoint. */
    record Inline(Checkpoint checkpoint) implements CommitNote {
        @Override
        public Summary summary() {
            return checkpoint.summary();
        }
    }

    /** Where in partition 0 of the state topic the checkpoint is. */
    record Pointer(Summary summary, long stateOffset) implements CommitNote {}
}
