package dev.sluice.admin;

/**
 * How far a redrive or discard has got. At its end the last three add up to the first.
 *
 * @param resolved redriven or discarded by this action
 * @param skipped resolved by someone else since they were selected
 * @param tooLarge refused by the ready topic's {@code max.message.bytes}; they stay dead letters
 */
public record Progress(long selected, long resolved, long skipped, long tooLarge) {
    public long handled() {
        return resolved + skipped + tooLarge;
    }
}
