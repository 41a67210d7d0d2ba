package dev.sluice.consumer;

/** Whether a task waits for the earlier tasks of its key. */
public enum Ordering {
    /** A key's tasks run one at a time, in order, through retries too. Tasks with no key run in any order. */
    KEY,
    /** Keys are ignored. */
    NONE
}
