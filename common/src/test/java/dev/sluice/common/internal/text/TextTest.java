package dev.sluice.common.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void whatSteersATerminalIsSpelledOut() {
        String steering = "a\r\n\t" + (char) 0x1b + "[2J" + (char) 0x9b + (char) 0x202e + "é日";

        assertThat(Text.line(steering)).isEqualTo("a\\r\\n\\t\\u001b[2J\\u009b\\u202eé日");
    }

    @Property(seed = "1", tries = 300)
    void anyTextBecomesOneLineThatNeedsNoMoreEscaping(@ForAll String text) {
        String line = Text.line(text);

        assertThat(line).doesNotContainPattern("\\R|\\p{Cc}").isEqualTo(Text.line(line));
    }

    @Test
    void aCutNeverSplitsACharacter() {
        assertThat(Text.cap("abcdefg", 7)).isEqualTo("abcdefg");
        assertThat(Text.cap("abcdefgh", 7)).isEqualTo("abcd...");
        assertThat(Text.cap("abc😀😀😀", 7)).isEqualTo("abc...");
    }

    @Test
    void aLongValueIsQuotedShort() {
        assertThat(Text.quote("x".repeat(10_000))).isEqualTo('"' + "x".repeat(77) + "...\"");
    }
}
