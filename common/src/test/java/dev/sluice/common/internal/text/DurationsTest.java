package dev.sluice.common.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "0ms,PT0S",
        "250ms,PT0.25S",
        "5s,PT5S",
        "1.5s,PT1.5S",
        "2m,PT2M",
        "1h,PT1H",
        "3d,P3D",
        "999999999d,P999999999D"
    })
    void readsAndPrintsTheSameForm(String text, Duration duration) {
        assertThat(Durations.parse(text)).isEqualTo(duration);
        assertThat(Durations.format(duration)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "s", "-1s", "5 s", "5S", "1w", "1h30m", "1e3s", "99999999999999999999d"})
    void anythingElseIsRefusedWithExamples(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(text))
                .withMessage('"' + text + "\" is not a duration; write 250ms, 5s, 2m, 1h or 3d");
    }
}
