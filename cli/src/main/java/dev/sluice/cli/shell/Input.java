package dev.sluice.cli.shell;

import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_8;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Opens the files that users name. */
public final class Input {
    /** What {@link #text} gives for bytes that are not text. No text file has one of its own. */
    public static final String NOT_TEXT = "\0";

    private Input() {}

    /** A file, a named pipe or a process substitution. One that cannot be opened is wrong usage. */
    public static FileInputStream open(Path file) {
        try {
            return new FileInputStream(file.toFile());
        } catch (FileNotFoundException e) {
            throw new IllegalArgumentException("cannot read " + e.getMessage(), e);
        }
    }

    /** A file's text, or its first {@code chars} characters. */
    public static String head(Path file, int chars) throws IOException {
        try (InputStream in = open(file)) {
            char[] text = new char[chars];
            return new String(text, 0, IOUtils.read(text(in), text));
        }
    }

    /** UTF-8, or what a byte order mark says. */
    public static Reader text(InputStream bytes) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(UTF_8, UTF_16LE, UTF_16BE)
                .get();
        Charset charset = Charset.forName(in.hasBOM() ? in.getBOMCharsetName() : "UTF-8");
        return new InputStreamReader(
                in,
                charset.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith(NOT_TEXT));
    }
}
