package dev.sluice.producer.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FailedKeysTest {
    private static final byte[] KEY = {'k'};

    private final FailedKeys keys = new FailedKeys();

    @Test
    void aFailureStopsOnlyItsKeysTasksThatWereAlreadyBehindIt() {
        var before = keys.nextPosition();
        var failed = keys.nextPosition();
        var behind = keys.nextPosition();
        keys.add("q", KEY, "a", failed);
        var afterwards = keys.nextPosition();

        assertThat(keys.find("q", KEY.clone(), behind).id()).isEqualTo("a");
        assertThat(keys.find("q", KEY, before)).isNull();
        assertThat(keys.find("q", KEY, afterwards)).isNull();
        assertThat(keys.find("q", new byte[] {'j'}, behind)).isNull();
        assertThat(keys.find("r", KEY, behind)).isNull();
    }

    @Test
    void aWaitingTaskIsStoppedHoweverManyOthersFail() {
        var failed = keys.nextPosition();
        var behind = keys.nextPosition();
        for (int i = 0; i < 20_000; i++) {
            keys.add("q", ("other" + i).getBytes(UTF_8), "x", keys.nextPosition());
            if (i == 10_000) {
                keys.add("q", KEY, "a", failed);
                keys.add("q", KEY, "b", keys.nextPosition());
            }
        }

        assertThat(keys.find("q", KEY, behind)).isNotNull();
    }
}
