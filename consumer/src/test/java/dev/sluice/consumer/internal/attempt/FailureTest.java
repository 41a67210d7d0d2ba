package dev.sluice.consumer.internal.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.DeadReason;
import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.common.internal.wire.FailedAttempt;
import dev.sluice.consumer.Verdict;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FailureTest {
    @Test
    void theRootCauseSurvivesEveryCutOfALongWrapper() {
        Failure failure = Failure.of(new IllegalStateException(
                "could not run " + "select ".repeat(100_000), new RuntimeException(new SQLException("deadlock"))));

        String root = "; caused by java.sql.SQLException: deadlock";
        assertThat(failure.error()).hasSize(2_000).contains("could not run").endsWith(root);
        assertThat(failure.describe("t", Duration.ZERO))
                .contains("could not run")
                .endsWith(root);
        assertThat(new FailedAttempt(1, Instant.EPOCH, failure.error()).error())
                .hasSize(200)
                .contains("could not run")
                .endsWith(root);
    }

    @Test
    void aWrapperThatQuotesItsCauseDoesNotRepeatIt() {
        assertThat(Failure.of(new RuntimeException(new SQLException("deadlock")))
                        .error())
                .isEqualTo("java.lang.RuntimeException: java.sql.SQLException: deadlock");
    }

    @Test
    void aCutStackKeepsTheHeadOfEveryCause() {
        Throwable thrown = null;
        for (int level = 0; level < 12; level++) {
            String name = "com.example.Level" + level;
            thrown = new RuntimeException("level " + level + " " + "x".repeat(10_000), thrown);
            thrown.setStackTrace(IntStream.range(0, 170)
                    .mapToObj(frame -> new StackTraceElement(name, "call" + frame, "Level.java", frame))
                    .toArray(StackTraceElement[]::new));
        }

        String stack = Failure.of(thrown).stack();

        assertThat(stack.length()).isBetween(7_000, Envelope.MAX_STACK);
        for (int level = 0; level < 12; level++) {
            assertThat(stack).contains("RuntimeException: level " + level + " ", "Level" + level + ".call0(");
        }
    }

    @Test
    void aShortStackIsPrintedAsTheJdkPrintsIt() {
        var shared = new StackTraceElement("App", "main", "App.java", 1);
        var cause = new SQLException("deadlock");
        var closing = new IllegalStateException("cannot close");
        var thrown = new RuntimeException("cannot save", cause);
        thrown.addSuppressed(closing);
        for (Throwable each : new Throwable[] {cause, closing, thrown}) {
            var own = new StackTraceElement(each.getClass().getSimpleName(), "run", "A.java", 2);
            each.setStackTrace(new StackTraceElement[] {own, shared});
        }
        StringWriter printed = new StringWriter();
        thrown.printStackTrace(new PrintWriter(printed));

        assertThat(Failure.of(thrown).stack()).isEqualTo(printed.toString());
    }

    @Test
    void causesThatGoRoundAreReadOnce() {
        var first = new RuntimeException("first");
        first.initCause(new RuntimeException("second", first));

        Failure failure = Failure.of(first);

        assertThat(failure.error()).endsWith("first; caused by java.lang.RuntimeException: second");
        assertThat(failure.stack()).containsOnlyOnce("Caused by");
    }

    @Test
    void causesThatNeverEndAreCutOff() {
        class Endless extends RuntimeException {
            private static final long serialVersionUID = 1L;

            @Override
            public synchronized Throwable getCause() {
                return new Endless();
            }
        }

        assertThat(Failure.of(new Endless()).stack()).contains("Endless").hasSizeLessThan(Envelope.MAX_STACK);
    }

    @Test
    void aWrappedVerdictGivesItsKindAndDelay() {
        Failure failure = Failure.of(new CompletionException(Verdict.retryAfter(Duration.ofSeconds(3), "busy")));

        assertThat(failure.verdict()).isEqualTo(Verdict.Kind.RETRY);
        assertThat(failure.delay()).hasSeconds(3);
        assertThat(failure.error()).isEqualTo("busy");
    }

    @Test
    void runningOutOfMemoryIsSeenThroughAWrapper() {
        Failure failure = Failure.of(new RuntimeException("cannot resize", new OutOfMemoryError("Java heap space")));

        assertThat(failure.outOfMemory()).isTrue();
        assertThat(failure.reason()).isEqualTo(DeadReason.CRASHED);
    }
}
