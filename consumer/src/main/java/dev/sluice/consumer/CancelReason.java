package dev.sluice.consumer;

/** Why a running attempt was told to stop. */
public enum CancelReason {
    /** It ran past its timeout. This spends the attempt. */
    TIMEOUT,
    /** Someone cancelled the task by its id. It will not run again. */
    CANCELLED,
    /** The worker lost touch with its fleet for too long, so another one runs it again. An orderly rebalance cancels nothing. */
    REVOKED,
    /** The worker is stopping and the drain time is over. The task will run again. */
    SHUTDOWN
}
