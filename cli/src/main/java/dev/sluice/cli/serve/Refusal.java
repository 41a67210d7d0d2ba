package dev.sluice.cli.serve;

/** An answer other than success, in words that are safe to send. */
final class Refusal extends RuntimeException {
    static final int UNAVAILABLE = 503;

    private static final long serialVersionUID = 1L;

    private final int status;

    Refusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    /** Nothing was done, and the same request may succeed shortly. */
    static Refusal busy(String with) {
        return new Refusal(UNAVAILABLE, "the server is at its limit of " + with + "; try again shortly");
    }

    int status() {
        return status;
    }
}
