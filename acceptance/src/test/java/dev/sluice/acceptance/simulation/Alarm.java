package dev.sluice.acceptance.simulation;

/** A thread that sleeps between steps, until it is woken or its time is up. */
final class Alarm {
    @FunctionalInterface
    interface Step {
        void run(boolean woken);
    }

    private final Node node;
    private final Step step;
    private long setting;
    private boolean woken;

    Alarm(Node node, Step step) {
        this.node = node;
        this.step = step;
    }

    void wake() {
        if (!woken) {
            woken = true;
            ring(0);
        }
    }

    /** Returns at once if it was woken during its step. */
    void rest(long millis) {
        if (!woken) {
            ring(millis);
        }
    }

    private void ring(long millis) {
        long mine = ++setting;
        node.after(millis, () -> {
            if (mine == setting) {
                boolean wasWoken = woken;
                woken = false;
                step.run(wasWoken);
            }
        });
    }
}
