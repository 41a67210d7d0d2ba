package dev.sluice.admin;

import static dev.sluice.admin.DeadLetterFilter.all;
import static dev.sluice.admin.FleetFixture.PUBLISHED;
import static dev.sluice.admin.FleetFixture.bytes;
import static dev.sluice.admin.FleetFixture.envelope;
import static dev.sluice.common.internal.client.Clients.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.admin.Selection.Pace;
import dev.sluice.common.DeadReason;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.wire.FailedAttempt;
import dev.sluice.common.internal.wire.Origin;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.testkit.KafkaExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class DeadLettersTest {
    @AutoClose
    private final FleetFixture on;

    private final Fleet fleet;
    private final DeadLetters letters;

    DeadLettersTest(KafkaConnection kafka) {
        on = new FleetFixture(kafka);
        fleet = on.fleet;
        letters = on.admin.deadLetters(fleet);
    }

    @Test
    void theSummaryGroupsByTypeAndKindOfError() {
        on.write(on.deadLetter(0, "resize", DeadReason.FAILED, "order 0 timed out"));
        on.kill(1, 31);
        on.write(on.deadLetter(31, "send", DeadReason.REJECTED, "no such user ann@example.com"));
        on.write(on.deadLetter(32, "send", DeadReason.REJECTED, "no such user bob@example.org"));

        DeadLetterSummary summary = letters.summary(all());

        assertThat(summary.total()).isEqualTo(33);
        assertThat(summary.groups())
                .extracting(ErrorGroup::type, ErrorGroup::pattern, ErrorGroup::count, ErrorGroup::exampleId)
                .containsExactly(
                        tuple("send", "order # timed out", 30L, "t1"),
                        tuple("send", "no such user #", 2L, "t31"),
                        tuple("resize", "order # timed out", 1L, "t0"));
        assertThat(summary.groups().get(0).firstSeen()).isEqualTo(PUBLISHED.plusSeconds(1));
        assertThat(summary.groups().get(0).lastSeen()).isEqualTo(PUBLISHED.plusSeconds(30));
        assertThat(on.ids(all().errorGroup(summary.groups().get(1).id()))).containsExactly("t31", "t32");
    }

    @Test
    void aDeadLetterTellsItsAttemptsHistoryAndReason() {
        var failed = new FailedAttempt(3, PUBLISHED.plusSeconds(1), "down");
        var headers = FleetFixture.envelope("a", new Origin(fleet.queue(), 1, 7), 2)
                .after(3, List.of(failed))
                .toDeadLetter(DeadReason.TIMEOUT, "down", "", PUBLISHED);
        on.write(on.deadLetter(null, null, headers));
        on.write(on.deadLetter(null, null, List.of(TaskHeaders.of(TaskHeaders.REASON, "newer"))));
        List<DeadLetter> read = new ArrayList<>();

        letters.forEach(all(), read::add);

        assertThat(read.get(0))
                .extracting(
                        DeadLetter::reason,
                        DeadLetter::attempts,
                        DeadLetter::redrives,
                        DeadLetter::history,
                        DeadLetter::published,
                        DeadLetter::origin)
                .containsExactly(
                        DeadReason.TIMEOUT,
                        3,
                        2,
                        List.of(new DeadLetter.FailedAttempt(3, PUBLISHED.plusSeconds(1), "down")),
                        PUBLISHED,
                        fleet.queue() + "/1/7");
        assertThat(read.get(1))
                .extracting(DeadLetter::reason, DeadLetter::reasonLabel)
                .containsExactly(null, "newer");
    }

    @Test
    void filtersNarrowEachOther() {
        on.kill(0, 20);
        on.write(on.deadLetter(21, "resize", DeadReason.INVALID, "Not a PNG"));

        assertThat(on.ids(all().key("k0"))).containsExactly("t0", "t7", "t14", "t21");
        assertThat(on.ids(all().key("k0").type("send").since(PUBLISHED.plusSeconds(7))))
                .containsExactly("t7", "t14");
        assertThat(on.ids(all().until(PUBLISHED.plusSeconds(2)))).containsExactly("t0", "t1");
        assertThat(on.ids(all().reason(DeadReason.INVALID))).containsExactly("t21");
        assertThat(on.ids(all().errorContains("not a png"))).containsExactly("t21");
        assertThat(on.ids(DeadLetterFilter.ids(List.of()))).isEmpty();

        List<String> newest = new ArrayList<>();
        assertThat(letters.forNewest(all().type("send"), 2, letter -> newest.add(letter.id())))
                .isEqualTo(20);
        assertThat(newest).containsExactly("t18", "t19");
    }

    @Test
    void twinsAreOneDeadLetterButTasksThatShareAnIdAreTwo() {
        on.kill(0, 2);
        on.kill(0, 1);
        on.write(on.deadLetter(null, null, deathOf("t0", 99, 0)));
        on.write(on.deadLetter(null, null, deathOf("t0", 99, 1)));
        assertThat(on.ids(all())).containsExactly("t0", "t1", "t0", "t0");

        assertThat(letters.select(all().position("0:0")).redrive(Pace.UNLIMITED))
                .isEqualTo(new Progress(1, 1, 0, 0));

        assertThat(on.ids(all())).containsExactly("t1", "t0", "t0");
        assertThat(on.admin.status(fleet).dead()).isEqualTo(3);
    }

    @Test
    void otherProgramsRecordsBreakNothing() {
        try (var other = on.clients.producer("other", Map.of(), Map.of("transactional.id", fleet.queue()))) {
            other.initTransactions();
            other.beginTransaction();
            await("send", other.send(on.deadLetter(null, bytes("aborted"), List.of())));
            other.abortTransaction();
            other.beginTransaction();
            await("send", other.send(on.deadLetter(null, null, List.of())));
            List<Header> damaged = List.of(
                    TaskHeaders.of(TaskHeaders.ORIGIN, "elsewhere/77/1"),
                    TaskHeaders.of(TaskHeaders.DIED, "soon"),
                    TaskHeaders.of(TaskHeaders.ATTEMPTS, "many"));
            await("send", other.send(on.deadLetter(new byte[] {-1}, new byte[] {0, -2}, damaged)));
            other.commitTransaction();
        }
        on.write(new ProducerRecord<>(fleet.stateTopic(), 0, bytes("checkpoint/0"), new byte[3 << 20]));
        on.write(new ProducerRecord<>(fleet.stateTopic(), 0, bytes("resolved/x"), bytes("1 redriven 0:oops")));
        Awaitility.await().until(() -> on.admin.status(fleet).dead() == 2);

        assertThat(letters.select(all()).redrive(Pace.UNLIMITED).resolved()).isEqualTo(2);

        assertThat(on.readAll(fleet.readyTopic())).hasSize(2);
        assertThat(on.readAll(fleet.deadLetterTopic())).isEmpty();
    }

    @Test
    void severalPartitionsAreReadInTheOrderOfDeath() {
        var more = Map.of(fleet.deadLetterTopic(), NewPartitions.increaseTo(3));
        await("grow", on.kafka.createPartitions(more).all());
        for (int n = 0; n < 7; n++) {
            var death = deathOf("t" + n, n, 0);
            long time = PUBLISHED.plusSeconds(n).toEpochMilli();
            on.write(new ProducerRecord<>(fleet.deadLetterTopic(), 2 - n % 3, time, null, bytes("v"), death));
        }

        assertThat(letters.select(all(), 4).discard(Pace.UNLIMITED).resolved()).isEqualTo(4);

        assertThat(on.ids(all())).containsExactly("t4", "t5", "t6");
        assertThat(on.readAll(fleet.readyTopic())).isEmpty();
    }

    @Test
    void resolutionsDoNotCarryOverToATopicMadeAgain() {
        on.kill(0, 3);
        letters.select(DeadLetterFilter.ids(List.of("t1"))).discard(Pace.UNLIMITED);
        Selection stale = letters.select(all());
        assertThat(on.admin.status(fleet).dead()).isEqualTo(2);

        await("delete", on.kafka.deleteTopics(List.of(fleet.deadLetterTopic())).all());
        Awaitility.await()
                .until(() -> on.topics.describe(fleet.deadLetterTopic()).isEmpty());
        on.admin.create(fleet, 1);
        try (var worker = on.clients.producer("worker", Map.of(), Map.of())) {
            List.of(10, 11, 12).forEach(n -> await("send", worker.send(on.deadLetter(n))));
        }

        assertThatThrownBy(() -> stale.discard(Pace.UNLIMITED)).isInstanceOf(SluiceException.class);
        assertThat(on.ids(all())).containsExactly("t10", "t11", "t12");
        assertThat(on.admin.status(fleet).dead()).isEqualTo(3);
    }

    private List<Header> deathOf(String id, long offset, int redrives) {
        return envelope(id, new Origin(fleet.queue(), 0, offset), redrives)
                .toDeadLetter(DeadReason.FAILED, "boom", "", PUBLISHED);
    }
}
