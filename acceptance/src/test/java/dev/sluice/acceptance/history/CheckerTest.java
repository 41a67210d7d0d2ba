package dev.sluice.acceptance.history;

import static dev.sluice.acceptance.history.Event.NO_TASK;
import static dev.sluice.acceptance.history.Event.Outcome.FAILED;
import static dev.sluice.acceptance.history.Event.Outcome.INTERRUPTED;
import static dev.sluice.acceptance.history.Event.Outcome.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.acceptance.history.Event.Order;
import dev.sluice.acceptance.history.Event.Outcome;
import dev.sluice.acceptance.history.Report.Breach;
import dev.sluice.common.DeadReason;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CheckerTest {
    private static final long SECOND = 1_000_000;

    private Checker checker = checker(Duration.ZERO, false);
    private long now;

    @Test
    void retriesInOrderAndAGracefulHandoverAreClean() {
        publish(2, Order.KEY);
        run("a", 0, 1, FAILED);
        run("a", 0, 2, INTERRUPTED);
        checker.accept(new Event.Stopped(++now, "a"));
        run("b", 0, 2, FAILED);
        run("b", 0, 3, FAILED);
        checker.accept(new Event.DeadLettered(++now, 0, DeadReason.FAILED));
        run("b", 1, 1, SUCCEEDED);
        assertClean();
    }

    @Test
    void anUnfinishedTaskIsLostIfTheQueueSaysItIsEmpty() {
        publish(1, Order.KEY);
        run("a", 0, 1, FAILED);
        assertThat(assertOnly(Breach.LOST).toString()).contains("1 lost", "task 0 of key 7 (attempt 1 on a");
    }

    @Test
    void anUnfinishedTaskIsStuckOtherwise() {
        publish(2, Order.KEY);
        assertThat(checker.finish(false).breaches()).isEqualTo(Map.of(Breach.STUCK, 2L));
    }

    @Test
    void aQueueThatNeverEmptiesIsStuck() {
        assertThat(checker.finish(false).breaches()).isEqualTo(Map.of(Breach.STUCK, 1L));
    }

    @Test
    void aFailedPublishNeedNotRun() {
        checker.accept(new Event.Published(++now, 0, 7, Order.KEY, false));
        checker.accept(new Event.Published(++now, 1, 7, Order.KEY, true));
        run("a", 1, 1, SUCCEEDED);
        assertClean();
    }

    @Test
    void overtakingARetryIsOutOfOrderEvenAfterAKill() {
        publish(2, Order.KEY);
        run("a", 0, 1, FAILED);
        kill("a");
        run("b", 1, 1, SUCCEEDED);
        run("b", 0, 2, SUCCEEDED);
        assertThat(checker.finish(true).breaches()).containsOnlyKeys(Breach.OUT_OF_ORDER);
    }

    @Test
    void repeatsMustKeepTheirOrderToo() {
        publish(2, Order.KEY);
        run("a", 0, 1, SUCCEEDED);
        run("a", 1, 1, SUCCEEDED);
        kill("a");
        run("b", 1, 1, SUCCEEDED);
        run("b", 0, 1, SUCCEEDED);
        assertOnly(Breach.OUT_OF_ORDER);
    }

    @Test
    void twoTasksOfAKeyAtOnceOverlap() {
        publish(2, Order.ON_ARRIVAL);
        start("a", 1);
        run("b", 0, 1, SUCCEEDED);
        end("a", 1);
        assertOnly(Breach.OVERLAPPING);
    }

    @Test
    void aFrozenWorkersAttemptMayOverlapItsSuccessor() {
        publish(2, Order.KEY);
        start("a", 0);
        freeze("a");
        run("b", 0, 1, SUCCEEDED);
        run("b", 1, 1, SUCCEEDED);
        end("a", 0);
        assertThat(assertClean().allowedOverlaps()).isEqualTo(2);
    }

    @Test
    void aFrozenWorkerMayNotOverlapItself() {
        publish(1, Order.KEY);
        start("a", 0);
        freeze("a");
        run("a", 0, 1, SUCCEEDED);
        assertOnly(Breach.OVERLAPPING);
    }

    @Test
    void aThawedWorkerMayNotStartWhatItsSuccessorFinished() {
        startAfterThaw();
        assertOnly(Breach.REPEATED);
    }

    @Test
    void aStartMayBeLoggedLateWhereTheRulesSaySo() {
        checker = checker(Duration.ofSeconds(1), false);
        startAfterThaw();
        assertClean();
    }

    @Test
    void aThawedWorkerThatGetsItsPartitionBackGoesOnCountingAttempts() {
        checker = checker(Duration.ofSeconds(1), false);
        publish(1, Order.KEY);
        checker.accept(new Event.Frozen(++now, "a"));
        run("b", 0, 1, FAILED);
        checker.accept(new Event.Thawed(++now, "a"));
        run("a", 0, 2, FAILED);
        now += 2 * SECOND;
        run("a", 0, 3, SUCCEEDED);
        assertClean();
    }

    @Test
    void aGracefulStopExcusesNoRepeat() {
        publish(1, Order.KEY);
        run("a", 0, 1, SUCCEEDED);
        checker.accept(new Event.Stopped(++now, "a"));
        run("b", 0, 1, SUCCEEDED);
        assertOnly(Breach.REPEATED);
    }

    @Test
    void aKillExcusesOneRepeatOfThatWorkersRecentTasks() {
        publish(3, Order.NONE);
        run("a", 0, 1, SUCCEEDED);
        now += 3 * SECOND;
        run("a", 1, 1, SUCCEEDED);
        run("c", 2, 1, SUCCEEDED);
        kill("a");
        for (int task : new int[] {0, 1, 1, 2}) {
            run("b", task, 1, SUCCEEDED);
        }
        Report report = checker.finish(true);
        assertThat(report.breaches()).isEqualTo(Map.of(Breach.REPEATED, 3L));
        assertThat(report.allowedRepeats()).isEqualTo(1);
    }

    @Test
    void aKillExcusesNothingThatWasCommitted() {
        publish(2, Order.NONE);
        run("a", 0, 1, SUCCEEDED);
        long snapshot = ++now;
        run("a", 1, 1, SUCCEEDED);
        checker.accept(new Event.Committed(++now, "a", 0, snapshot));
        kill("a");
        run("b", 0, 1, SUCCEEDED);
        run("b", 1, 1, SUCCEEDED);
        assertOnly(Breach.REPEATED);
    }

    @Test
    void aTaskRunsAgainIfItsWorkerDiesBeforeTheDeadLetterIsWritten() {
        publish(1, Order.KEY);
        run("a", 0, 1, Outcome.REJECTED);
        now += 60 * SECOND;
        kill("a");
        run("b", 0, 1, SUCCEEDED);
        assertClean();
    }

    @Test
    void attemptsAreNeitherForgottenNorSkippedNorTooMany() {
        publish(3, Order.NONE);
        run("a", 0, 1, FAILED);
        run("b", 0, 1, SUCCEEDED);
        run("a", 1, 2, SUCCEEDED);
        for (int attempt = 1; attempt <= 3; attempt++) {
            run("a", 2, attempt, FAILED);
        }
        run("a", 2, 4, SUCCEEDED);
        assertThat(checker.finish(true).breaches()).isEqualTo(Map.of(Breach.ATTEMPTS, 2L, Breach.REPEATED, 1L));
    }

    @Test
    void aDeadLetterNeedsItsCause() {
        publish(3, Order.NONE);
        run("a", 0, 1, FAILED);
        checker.accept(new Event.DeadLettered(++now, 0, DeadReason.FAILED));
        start("a", 1);
        start("a", 2);
        checker.accept(new Event.Killed(++now, "a", 2));
        checker.accept(new Event.DeadLettered(++now, 1, DeadReason.CRASHED));
        checker.accept(new Event.DeadLettered(++now, 2, DeadReason.CRASHED));
        assertThat(checker.finish(true).breaches()).isEqualTo(Map.of(Breach.ATTEMPTS, 2L));
    }

    @Test
    void aMovingRetryIsCopiedOnlyByAFaultAfterItsFailure() {
        checker = checker(Duration.ZERO, true);
        publish(2, Order.NONE);
        run("a", 0, 1, FAILED);
        freeze("mover");
        run("a", 1, 1, FAILED);
        for (int task : new int[] {0, 0, 1, 1}) {
            run("a", task, 2, SUCCEEDED);
        }
        assertThat(assertOnly(Breach.REPEATED).toString()).contains("after task 1");
    }

    @Test
    void aBufferOverEitherLimitIsReported() {
        checker.accept(new Event.Buffered(++now, "a", 10, 1_000));
        checker.accept(new Event.Buffered(++now, "a", 11, 0));
        checker.accept(new Event.Buffered(++now, "a", 1, 1_001));
        assertThat(checker.finish(true).breaches()).isEqualTo(Map.of(Breach.BUFFER, 2L));
    }

    @Test
    void aRebalanceMayNotCancelAnAttempt() {
        publish(1, Order.KEY);
        run("a", 0, 1, Outcome.REVOKED);
        run("b", 0, 1, SUCCEEDED);
        assertOnly(Breach.CANCELLED);
    }

    @Test
    void aWorkerThatFrozeMayLoseItsAttempt() {
        publish(1, Order.KEY);
        start("a", 0);
        freeze("a");
        checker.accept(new Event.Ended(++now, "a", 0, Outcome.REVOKED));
        run("b", 0, 1, SUCCEEDED);
        assertClean();
    }

    @Test
    void aReadyTaskMayNotWaitLongBesideAFreeSlot() {
        waitBesideAnotherKey(2);
        assertOnly(Breach.IDLE);
    }

    @Test
    void aTaskMayWaitForASlot() {
        waitBesideAnotherKey(1);
        assertClean();
    }

    @Test
    void aTaskMayWaitForItsKey() {
        checker = prompt(2);
        publish(2, Order.KEY);
        start("a", 0);
        now += 60 * SECOND;
        end("a", 0);
        run("b", 1, 1, SUCCEEDED);
        assertClean();
    }

    @Test
    void aKillExcusesAWaitOnlyForTheTimeOfRecovery() {
        checker = prompt(2);
        publish(1, Order.KEY);
        kill("a");
        now += 17 * SECOND;
        run("b", 0, 1, SUCCEEDED);
        checker.accept(new Event.Published(++now, 1, 7, Order.KEY, true));
        now += 4 * SECOND;
        run("b", 1, 1, SUCCEEDED);
        assertOnly(Breach.IDLE);
    }

    @Test
    void findsOneLostTaskAmongThreeMillionEvents() {
        publish(1_000_000, Order.KEY);
        for (int task = 0; task < 999_999; task++) {
            run("a", task, 1, SUCCEEDED);
        }
        assertOnly(Breach.LOST);
    }

    private static Checker checker(Duration startLag, boolean retriesMove) {
        return new Checker(new Rules(3, Duration.ofSeconds(2), startLag, retriesMove, 10, 1_000));
    }

    private static Checker prompt(int slots) {
        var promptness = new Rules.Promptness(Duration.ofSeconds(3), slots, Duration.ofSeconds(15));
        return new Checker(new Rules(3, Duration.ofSeconds(2), Duration.ZERO, false, 10, 1_000, promptness));
    }

    private void waitBesideAnotherKey(int slots) {
        checker = prompt(slots);
        publish(1, Order.KEY);
        checker.accept(new Event.Published(++now, 1, 8, Order.KEY, true));
        start("a", 0);
        now += 4 * SECOND;
        end("a", 0);
        run("a", 1, 1, SUCCEEDED);
    }

    private void startAfterThaw() {
        publish(1, Order.KEY);
        checker.accept(new Event.Frozen(++now, "a"));
        run("b", 0, 1, SUCCEEDED);
        checker.accept(new Event.Thawed(++now, "a"));
        run("a", 0, 1, SUCCEEDED);
    }

    private void publish(int count, Order order) {
        for (int task = 0; task < count; task++) {
            checker.accept(new Event.Published(++now, task, 7, order, true));
        }
    }

    private void start(String worker, int task) {
        checker.accept(new Event.Started(++now, worker, task, 1));
    }

    private void end(String worker, int task) {
        checker.accept(new Event.Ended(++now, worker, task, SUCCEEDED));
    }

    private void run(String worker, int task, int attempt, Outcome outcome) {
        checker.accept(new Event.Started(++now, worker, task, attempt));
        checker.accept(new Event.Ended(++now, worker, task, outcome));
    }

    private void kill(String worker) {
        checker.accept(new Event.Killed(++now, worker, NO_TASK));
    }

    private void freeze(String worker) {
        checker.accept(new Event.Frozen(++now, worker));
        checker.accept(new Event.Thawed(++now, worker));
    }

    private Report assertClean() {
        Report report = checker.finish(true);
        assertThat(report.breaches()).as("%s", report).isEmpty();
        return report;
    }

    private Report assertOnly(Breach breach) {
        Report report = checker.finish(true);
        assertThat(report.breaches()).as("%s", report).isEqualTo(Map.of(breach, 1L));
        return report;
    }
}
