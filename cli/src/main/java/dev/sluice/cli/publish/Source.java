package dev.sluice.cli.publish;

import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BoundedInputStream;

/** Where tasks are read from: a file, which can be read twice, or a pipe, which cannot. */
sealed interface Source {
    /** Starts reading. The stream belongs to whoever opened it, not to the caller. */
    InputStream read() throws IOException;

    /** Judges by what the stream can do, since stdin can be a file and a path can name a pipe. */
    static Source of(InputStream in) {
        try {
            if (in instanceof FileInputStream file && file.getChannel().size() > 0) {
                FileChannel channel = file.getChannel();
                return new File(file, channel.position(), channel.size());
            }
            return new Pipe(in);
        } catch (IOException e) {
            return new Pipe(in);
        }
    }

    /** Bounded, so that what is appended after the check is not sent unchecked. */
    record File(FileInputStream in, long start, long end) implements Source {
        @Override
        public InputStream read() throws IOException {
            in.getChannel().position(start);
            return BoundedInputStream.builder()
                    .setInputStream(in)
                    .setMaxCount(end - start)
                    .setPropagateClose(false)
                    .get();
        }
    }

    record Pipe(InputStream in) implements Source {
        /** Readers wait for this many bytes to learn the encoding. */
        private static final int LOOKAHEAD = 4;

        /** A first line as short as <code>{}</code> gets a byte order mark, so that it need not wait for the second. */
        @Override
        public InputStream read() throws IOException {
            byte[] first = new byte[LOOKAHEAD];
            int length = Math.max(0, in.read(first));
            InputStream all = prepend(Arrays.copyOf(first, length), in);
            return length > 0 && length < LOOKAHEAD && first[length - 1] == '\n'
                    ? prepend(ByteOrderMark.UTF_8.getBytes(), all)
                    : all;
        }

        private static InputStream prepend(byte[] bytes, InputStream rest) {
            return new SequenceInputStream(new ByteArrayInputStream(bytes), rest);
        }
    }
}
