package dev.sluice.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.common.SluiceException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {
    @TempDir
    Path directory;

    @Test
    void keepsItsDataAcrossRestartsAndPortsAndLeavesOtherFilesAlone() throws Exception {
        Path neighbour = Files.createDirectory(directory.resolve("photos-1"));
        try (var broker = EmbeddedBroker.builder().dataDirectory(directory).start()) {
            Records.write(broker.connection(), "kept", (byte) 7);
            assertThatThrownBy(EmbeddedBroker.builder().dataDirectory(directory)::start)
                    .isInstanceOf(SluiceException.class)
                    .hasMessageContaining(directory + " is in use by another broker");
            broker.stop();
            broker.restart();
            assertThat(Records.first(broker.connection(), "kept")).containsExactly(7);
        }
        try (var broker = EmbeddedBroker.builder().dataDirectory(directory).start()) {
            assertThat(Records.first(broker.connection(), "kept")).containsExactly(7);
        }
        assertThat(neighbour).exists();
    }

    @Test
    void aPortInUseIsOneLine() throws Exception {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(EmbeddedBroker.builder().port(taken.getLocalPort())::start)
                    .isInstanceOf(SluiceException.class)
                    .hasMessageContaining("cannot listen on port " + taken.getLocalPort());
        }
    }

    @Test
    void aFileInPlaceOfTheDirectoryIsOneLine() throws Exception {
        Path file = Files.createFile(directory.resolve("file"));

        assertThatThrownBy(EmbeddedBroker.builder().dataDirectory(file)::start)
                .isInstanceOf(SluiceException.class)
                .hasMessageStartingWith("cannot use data directory " + file);
    }

    @Test
    void damagedDataIsOneLine() throws Exception {
        Path logs = Files.createDirectory(directory.resolve("kafka-logs"));
        Files.writeString(logs.resolve("meta.properties"), "version=nine");

        assertThatThrownBy(EmbeddedBroker.builder().dataDirectory(directory)::start)
                .isInstanceOf(SluiceException.class)
                .hasMessageStartingWith("cannot start Kafka on data directory " + directory)
                .hasMessageNotContaining("\n");
    }

    @Test
    void aBadSettingIsNamed() {
        assertThatThrownBy(EmbeddedBroker.builder().setting("num.partitions", "many")::start)
                .isInstanceOf(SluiceException.class)
                .hasMessageContaining("num.partitions");
    }
}
