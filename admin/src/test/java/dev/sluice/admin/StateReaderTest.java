package dev.sluice.admin;

import static dev.sluice.admin.FleetFixture.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.Checkpoint.Load;
import dev.sluice.common.internal.checkpoint.Checkpoint.Marks;
import dev.sluice.common.internal.checkpoint.Checkpoint.Summary;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.common.internal.log.StateReader;
import dev.sluice.testkit.KafkaExtension;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class StateReaderTest {
    @AutoClose
    private final FleetFixture on;

    @AutoClose
    private final StateReader reader;

    StateReaderTest(KafkaConnection kafka) {
        on = new FleetFixture(kafka);
        reader = new StateReader(on.clients, on.topics, on.fleet);
    }

    @Test
    void eachPartitionsLastBookmarkStands() {
        write("bookmark/0", note(1));
        write("bookmark/1", note(2));
        write("bookmark/2", note(3));
        write("checkpoint/3", note(4));
        write("bookmark/0", note(5));
        write("bookmark/1", null);
        write("bookmark/2", bytes("damaged"));

        assertThat(reader.bookmarks()).containsOnlyKeys(0);
        assertThat(reader.bookmarks().get(0).summary().queue().base()).isEqualTo(5);
    }

    @Test
    void aCheckpointIsThePartitionsFirstFromTheOffsetOn() {
        write("checkpoint/1", note(1));
        write("checkpoint/10", note(2));
        write("checkpoint/1", note(3));
        write("checkpoint/1", note(4));

        assertThat(LongStream.rangeClosed(0, 5)
                        .mapToObj(offset -> reader.checkpointFrom(1, offset)
                                .map(found -> found.summary().queue().base())
                                .orElse(-1L)))
                .containsExactly(1L, 3L, 3L, 4L, -1L, -1L);
    }

    @Test
    void aMissingTopicHoldsNothing() {
        try (StateReader missing = new StateReader(on.clients, on.topics, Fleet.of(on.fleet.queue() + "x"))) {
            assertThat(missing.bookmarks()).isEmpty();
            assertThat(missing.checkpointFrom(0, 0)).isEmpty();
        }
    }

    private void write(String key, byte[] value) {
        on.write(new ProducerRecord<>(on.fleet.stateTopic(), 0, bytes(key), value));
    }

    private static byte[] note(long base) {
        Marks marks = new Marks(1, base, base, 0);
        Summary summary = new Summary(marks, marks, true, 0, 0, 0, 0, 0, 0, Load.NONE);
        return bytes(CheckpointCodec.encode(
                new CommitNote.Inline(new Checkpoint(summary, List.of(), List.of(), List.of()))));
    }
}
