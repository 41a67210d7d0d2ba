package dev.sluice.common.internal.wire;

import static dev.sluice.common.internal.wire.Stored.PUBLISHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.DeadReason;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
    private static final Envelope FOREIGN = Envelope.ofNew(Stored.record("mail", List.of()));

    @Test
    void aRecordOfAnotherClientKeepsADerivedIdOnEveryMove() {
        Envelope retry = forwarded(FOREIGN.toRetry(PUBLISHED));
        Envelope dead = forwarded(retry.toDeadLetter(DeadReason.FAILED, "no", "", PUBLISHED));
        Envelope redriven = forwarded(dead.toRedrive());

        assertThat(List.of(FOREIGN, retry, dead, redriven)).allSatisfy(envelope -> {
            assertThat(envelope.id()).isEqualTo("mail-3-42");
            assertThat(envelope.origin()).isEqualTo(new Origin("mail", 3, 42));
        });
    }

    @Test
    void headersStayTheSameSizeOverAThousandRetries() {
        Envelope tenth = retried(FOREIGN, 10);
        Envelope thousandth = retried(tenth, 990);

        assertThat(thousandth.history()).map(FailedAttempt::attempt).containsExactly(1, 997, 998, 999, 1000);
        assertThat(withoutCounts(thousandth)).isEqualTo(withoutCounts(tenth));
    }

    @Test
    void aDeadLettersErrorAndStackAreCapped() {
        String huge = "x".repeat(1_000_000);

        List<Header> headers = FOREIGN.toDeadLetter(DeadReason.FAILED, huge, huge, PUBLISHED);

        assertThat(String.join("", Stored.lines(headers))).hasSizeLessThan(11_000);
    }

    @Test
    void bookkeepingCopiedIntoAQueueIsIgnored() {
        List<Header> copied = retried(FOREIGN, 3).toRetry(PUBLISHED);

        Envelope envelope = Envelope.ofNew(Stored.record("other", copied));

        assertThat(envelope.attempts()).isZero();
        assertThat(envelope.history()).isEmpty();
        assertThat(envelope.origin().topic()).isEqualTo("other");
    }

    @Property(seed = "1")
    void damagedHeadersStillGiveATaskThatCanMoveOn(@ForAll("damaged") List<Header> headers) {
        Envelope envelope = forwarded(headers);
        Envelope next = retried(envelope, 1);

        assertThat(next.id()).isNotEmpty().isEqualTo(envelope.id());
        assertThat(next.attempts()).isPositive();
        assertThat(next.published().toEpochMilli())
                .isEqualTo(envelope.published().toEpochMilli());
        assertThat(forwarded(envelope.toRedrive()).redrives()).isPositive();
    }

    @Provide
    Arbitrary<List<Header>> damaged() {
        Arbitrary<String> names = Arbitraries.of(
                TaskHeaders.ID,
                TaskHeaders.ORIGIN,
                TaskHeaders.PUBLISHED,
                TaskHeaders.ATTEMPTS,
                TaskHeaders.REDRIVES,
                TaskHeaders.HISTORY,
                TaskHeaders.DUE);
        Arbitrary<byte[]> nearMisses = Arbitraries.of(
                        "-1",
                        "2147483647",
                        "99999999999",
                        "q/1/",
                        "q/1/99999999999999999999",
                        "+999999999-01-01T00:00:00Z",
                        "2026-13-01T00:00:00Z",
                        "1 yesterday no",
                        "x 2026-03-01T12:00:00Z no\n\n")
                .map(text -> TaskHeaders.of("", text).value());
        Arbitrary<byte[]> noise = Arbitraries.bytes().array(byte[].class).ofMaxSize(20);
        return Combinators.combine(
                        names, Arbitraries.oneOf(List.of(nearMisses, noise)).injectNull(0.1))
                .<Header>as(RecordHeader::new)
                .list()
                .ofMaxSize(10);
    }

    private static Envelope retried(Envelope start, int times) {
        Envelope envelope = start;
        for (int i = 0; i < times; i++) {
            int attempt = envelope.attempts() + 1;
            var failure = new FailedAttempt(attempt, PUBLISHED, "refused\n".repeat(100));
            envelope = forwarded(envelope.after(attempt, List.of(failure)).toRetry(PUBLISHED));
        }
        return envelope;
    }

    private static String withoutCounts(Envelope envelope) {
        return Stored.lines(envelope.toRetry(PUBLISHED)).toString().replaceAll("\\d+", "N");
    }

    private static Envelope forwarded(List<Header> headers) {
        return Envelope.ofForwarded(Stored.record("mail.delay", headers));
    }
}
