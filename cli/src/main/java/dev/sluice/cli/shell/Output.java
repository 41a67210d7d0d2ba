package dev.sluice.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.text.Text;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Locale;
import tools.jackson.databind.json.JsonMapper;

/** Standard output: always UTF-8, and buffered until {@link #flush} or the command's end. */
public final class Output {
    private final Writer writer;

    public Output(OutputStream stream) {
        writer = new BufferedWriter(new OutputStreamWriter(stream, UTF_8), 1 << 16);
    }

    /** One line of text, with control characters spelled out. */
    public void line(String text) {
        raw(Text.line(text));
    }

    /** A record, map or Jackson tree as one line of JSON, with the control characters that JSON allows escaped too. */
    public void json(Object value) {
        line(Json.MAPPER.writeValueAsString(value));
    }

    /** One line exactly as given, for text that is already encoded. */
    public void raw(String line) {
        try {
            writer.write(line + '\n');
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public void flush() {
        try {
            writer.flush();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** For libraries that print by themselves. */
    public Writer writer() {
        return writer;
    }

    private static RuntimeException failure(IOException e) {
        // The JDK gives EPIPE no type of its own.
        return String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("pipe")
                ? new ReaderLeft(e)
                : new SluiceException("cannot write to standard output: " + e.getMessage(), e);
    }

    /** The other end of the pipe has seen enough, as {@code head} does. The command ends quietly. */
    public static final class ReaderLeft extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private ReaderLeft(IOException cause) {
            super(cause);
        }
    }

    /** A holder, so that commands which print no JSON start without Jackson. */
    private static final class Json {
        static final JsonMapper MAPPER = new JsonMapper();
    }
}
