package dev.sluice.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FleetTest {
    @Test
    void theDefaultFleetIsNamedAfterItsQueue() {
        Fleet fleet = Fleet.of("mail");

        assertThat(fleet.group()).isEqualTo("sluice.mail");
        assertThat(fleet.isDefault()).isTrue();
        assertThat(topicsOf(fleet)).containsExactly("mail.dlq", "mail.delay", "mail.ready", "mail.state");
    }

    @Test
    void aSecondFleetHasTopicsOfItsOwn() {
        Fleet fleet = new Fleet("mail", "audit");

        assertThat(fleet.isDefault()).isFalse();
        assertThat(topicsOf(fleet))
                .containsExactly("mail.audit.dlq", "mail.audit.delay", "mail.audit.ready", "mail.audit.state");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "two words",
                "a/b",
                "größe",
                "line\n",
                ".",
                "..",
                "__consumer_offsets",
                "q.dlq",
                "q.delay",
                "q.ready",
                "q.state",
                "q.status"
            })
    void aBadQueueNameIsRefusedInOneLine(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TaskType.bytes(name, null))
                .withMessageContaining("queue name")
                .withMessageNotContaining("\n");
    }

    @Test
    void theLongestNamesStillFitKafkasLimit() {
        assertThat(topicsOf(Fleet.of("q".repeat(242)))).allMatch(topic -> topic.length() <= 249);
        assertThatIllegalArgumentException().isThrownBy(() -> Fleet.of("q".repeat(243)));
        assertThatIllegalArgumentException().isThrownBy(() -> new Fleet("q".repeat(200), "g".repeat(42)));
    }

    private static List<String> topicsOf(Fleet fleet) {
        return List.of(fleet.deadLetterTopic(), fleet.delayTopic(), fleet.readyTopic(), fleet.stateTopic());
    }
}
