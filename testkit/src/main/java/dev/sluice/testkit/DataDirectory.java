package dev.sluice.testkit;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.text.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;

/** A broker's files, locked until closed. Kafka's own lock comes too late, after its controller has begun writing. */
final class DataDirectory implements AutoCloseable {
    private static final String CLUSTER_ID = "sluice-embedded-brokeQ";
    /** Kafka deletes folders that it does not know, so it gets one to itself. */
    private static final String LOGS = "kafka-logs";
    /** A process loses its file lock by closing any channel to that file, so this JVM must not open a second one. */
    private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final Path logs;
    private final boolean temporary;
    private final FileChannel lock;

    private DataDirectory(Path root, boolean temporary) throws IOException {
        this.root = root;
        this.temporary = temporary;
        this.logs = Files.createDirectories(root.resolve(LOGS)).toRealPath();
        if (logs.toString().contains(",")) {
            throw new SluiceException("cannot use " + this + ": Kafka takes no comma in a path; choose another");
        }
        if (!LOCKED_HERE.add(logs)) {
            throw inUse();
        }
        try {
            this.lock = acquire();
        } catch (IOException | RuntimeException e) {
            LOCKED_HERE.remove(logs);
            throw e;
        }
    }

    static DataDirectory at(Path root) {
        try {
            return new DataDirectory(root, false);
        } catch (IOException e) {
            throw new SluiceException(
                    "cannot use " + name(root) + ": " + KafkaErrors.describe(e) + "; choose another", e);
        }
    }

    static DataDirectory temporary() {
        try {
            return new DataDirectory(Files.createTempDirectory("sluice-broker-"), true);
        } catch (IOException e) {
            throw new SluiceException("cannot make a temporary data directory: " + KafkaErrors.describe(e), e);
        }
    }

    Path logs() {
        return logs;
    }

    void formatIfNew(int nodeId, String controllerListener) throws Exception {
        if (Files.exists(logs.resolve("meta.properties"))) {
            return;
        }
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setClusterId(CLUSTER_ID)
                .setNodeId(nodeId)
                .setControllerListenerName(controllerListener)
                .setDirectories(List.of(logs.toString()))
                .setMetadataLogDirectory(logs.toString())
                .run();
    }

    @Override
    public void close() {
        try {
            lock.close();
            if (temporary) {
                Utils.delete(root.toFile());
            }
        } catch (IOException e) {
            throw new SluiceException("cannot clean up " + this + ": " + KafkaErrors.describe(e), e);
        } finally {
            LOCKED_HERE.remove(logs);
        }
    }

    @Override
    public String toString() {
        return name(root);
    }

    private FileChannel acquire() throws IOException {
        FileChannel channel = FileChannel.open(logs.resolve("sluice.lock"), CREATE, WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw inUse();
        }
        return channel;
    }

    private SluiceException inUse() {
        return new SluiceException(this + " is in use by another broker; stop that one, or choose another directory");
    }

    private static String name(Path root) {
        return "data directory " + Text.line(root.toString());
    }
}
