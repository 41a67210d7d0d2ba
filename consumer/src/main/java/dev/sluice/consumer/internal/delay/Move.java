package dev.sluice.consumer.internal.delay;

import dev.sluice.common.internal.wire.RungProgress;
import java.util.List;

/**
 * What a {@link Ladder} wants written next. Both lists are in order.
 *
 * @param onward the tasks that go on to another rung
 * @param due the tasks that go home
 * @param full whether no more could have gone home with them
 * @param progress for each rung, to commit once all of them are written
 */
record Move(List<DelayedTask> onward, List<DelayedTask> due, boolean full, List<RungProgress> progress) {}
