package dev.sluice.admin.internal.doctor;

import dev.sluice.admin.Finding;
import dev.sluice.common.internal.topics.ResizeHistory;
import dev.sluice.common.internal.wire.Resize;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Whether a queue that has grown did so in a way that keeps key order.  */
final class Resizes {
    private Resizes() {}

    /** {@code committed} is the fleet's offset in a partition of the queue. */
    static List<Finding> check(ResizeHistory history, IntToLongFunction committed) {

        Check check = new Check("resize");
        for (Resize resize : history.resizes()) {
            boolean over = IntStream.range(0, resize.from())
                    .allMatch(partition -> committed.applyAsLong(partition) >= resize.end(false, partition));
            if (!history.isEven(resize) && !over) {
                check.warn(
                        "the queue grew from " + resize.from() + " to " + history.countAfter(resize)
                                + " partitions, which is no whole multiple, so keys that moved among the first "
                                + resize.from() + " can run out of order",
                        "order is back once the tasks from before have finished; next time use \"sluice resize\"");
            }
        }
        return check.orElse("the queue grew from " + history.resizes().get(0).from() + " to " + history.partitions()
                + " partitions, and its keys run in order");
    }
}
