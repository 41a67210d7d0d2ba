package dev.sluice.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.common.SluiceException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.commons.io.output.BrokenOutputStream;
import org.junit.jupiter.api.Test;

class OutputTest {
    @Test
    void tablesAlignAndKeepControlCharactersOffTheTerminal() {
        var bytes = new ByteArrayOutputStream();
        Output out = new Output(bytes);
        Table table = new Table("KEY", "N", "ERROR");
        table.row("żółw", 120, "a\nb\033[2J");
        table.row(null, 3, "");

        table.print(out);
        out.flush();

        assertThat(bytes.toString(UTF_8).lines())
                .containsExactly("KEY     N  ERROR", "żółw  120  a\\nb\\u001b[2J", "-       3");
    }

    @Test
    void aClosedPipeIsNoFailureButAFullDiskIs() {
        assertThatThrownBy(failingWith("Broken pipe")::flush).isInstanceOf(Output.ReaderLeft.class);
        assertThatThrownBy(failingWith("No space left on device")::flush)
                .isInstanceOf(SluiceException.class)
                .hasMessageContaining("No space left");
    }

    private static Output failingWith(String message) {
        return new Output(new BrokenOutputStream((Throwable) new IOException(message)));
    }
}
