package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;

/** Reads a child's output in bounded memory. */
final class Lines {
    private Lines() {}

    /** Hands over each line, cut to {@code maxBytes}, until the stream ends or breaks. */
    static void read(InputStream stream, int maxBytes, Consumer<String> reader) {
        byte[] chunk = new byte[8192];
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try (stream) {
            for (int length = stream.read(chunk); length >= 0; length = stream.read(chunk)) {
                int start = 0;
                for (int i = 0; i <= length; i++) {
                    if (i == length || chunk[i] == '\n') {
                        line.write(chunk, start, Math.min(i - start, maxBytes - line.size()));
                        start = i + 1;
                        if (i < length) {
                            reader.accept(line.toString(UTF_8));
                            line = new ByteArrayOutputStream();
                        }
                    }
                }
            }
        } catch (IOException e) {
            // The JDK closes the pipes of a process that has ended, which is the end of its output too.
        }
        if (line.size() > 0) {
            reader.accept(line.toString(UTF_8));
        }
    }
}
