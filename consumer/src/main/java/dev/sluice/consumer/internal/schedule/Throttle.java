package dev.sluice.consumer.internal.schedule;

/** A limit on how fast a queue's tasks start. */
public interface Throttle {
    /** Asked only when a task is ready. */
    boolean isOpen();

    void spend();
}
