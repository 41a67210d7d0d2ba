package dev.sluice.consumer.internal.wiring;

/** Lets {@link WorkerPlan#of} read a worker's builder, so that the builder needs no public method for it. */
public abstract class Planner {
    protected abstract WorkerPlan plan();
}
