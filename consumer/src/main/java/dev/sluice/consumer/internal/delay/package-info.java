/**
 * Moves delayed tasks, and unordered retries, from a fleet's delay topic to their home when they are due.
 *
 * <h2>Delays</h2>
 *
 * <p>The 12 partitions of {@code Q.delay} are a ladder. Each is a rung with a fixed wait, from half a second to 6 days,
 * and a task enters the longest rung that does not overshoot. So the first record of a rung says when the rung needs
 * reading, and a million tasks that are due next month cost nothing until then. When a task is read, it either has
 * long to go and is written to another rung, or is due within seconds and waits where it is.
 *
 * <p>The worker that owns partition 0 of the queue moves the tasks. It has one {@link
 * dev.sluice.consumer.internal.delay.DelayMover}, with one thread and one consumer for all its queues, and joins no
 * group for this. Its calls to Kafka never block that thread, so one queue's trouble holds up no other.
 *
 * <p>{@code Ladder} decides the order, and knows nothing of Kafka. Tasks go home by due time, and those that are due
 * together as they were published. Before it releases a task, it learns where every rung ends, and reads each one to
 * that end or to a record that shows the rest to be due later. So no rung can still hold an earlier task. The tasks
 * that wait are sorted by {@code Sorter}, which keeps the earliest in a fixed amount of memory. Of the others it
 * remembers only the earliest in each 128 KiB of the log, and it reads that block again when its turn is near. After
 * downtime, overdue tasks are first written to rung 0 in long sorted runs, which makes this a merge sort whose scratch
 * space is the topic.
 *
 * <p>{@code TopicMover} writes one move at a time, of at most 4,000 tasks that go home, and then commits. Tasks leave a
 * rung in order, so its commit needs only how far it was read and the last task that left. A crash repeats one move at
 * most. A task that its home does not take goes back on the ladder and keeps its place. If the fault lies with the
 * record, it is postponed by 32 s and the others go on.
 *
 * <p>Publishers write to the default fleet's delay topic, and that fleet may have no workers. So every other fleet is a
 * guest there. The commits name the fleet that is moving, and another takes over only after tasks have waited for 2 s
 * with no new commit ({@code Claim}). While the delay group has members, which are workers of an earlier release, the
 * mover stands back and leaves the tasks to them.
 */
package dev.sluice.consumer.internal.delay;
