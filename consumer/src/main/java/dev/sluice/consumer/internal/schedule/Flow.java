package dev.sluice.consumer.internal.schedule;

/** A queue's claim on the pool, and its fleet's rate limit, which is infinite if there is none. */
public record Flow(int priority, int weight, double rate) {
    public static final Flow DEFAULTS = new Flow(0, 1, Double.POSITIVE_INFINITY);

    public boolean isLimited() {
        return !Double.isInfinite(rate);
    }
}
