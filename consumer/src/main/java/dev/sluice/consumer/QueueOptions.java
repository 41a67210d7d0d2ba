package dev.sluice.consumer;

import dev.sluice.common.internal.check.Checks;
import dev.sluice.consumer.internal.schedule.Flow;

/** How one queue shares its worker's pool, and how fast its fleet may go. */
public final class QueueOptions {

    private int priority;
    private int weight = 1;
    private double rate = Double.POSITIVE_INFINITY;

    QueueOptions() {}

    /** A free slot goes to the queue with the highest priority that has a task ready. 0 by default. */
    public QueueOptions priority(int priority) {
        this.priority = priority;
        return this;
    }

    /** Queues of equal priority start tasks in proportion to their weights. 1 by default. */
    public QueueOptions weight(int weight) {
        this.weight = (int) Checks.between("weight", weight, 1, 10_000);
        return this;
    }

    /** How many attempts a second the whole fleet may start. Give every worker the same number. */
    public QueueOptions rate(double perSecond) {
        this.rate = Checks.rate(perSecond);
        return this;
    }

    Flow toFlow() {
        return new Flow(priority, weight, rate);
    }
}
