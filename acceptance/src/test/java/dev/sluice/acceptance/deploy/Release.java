package dev.sluice.acceptance.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.cli.Main;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The release archive, unpacked and linked to as in the image. */
record Release(Path folder, String version) {
    static Release unpackInto(Path folder) throws IOException, URISyntaxException {
        Path code = Path.of(
                Main.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        assumeTrue(code.toString().endsWith(".jar"), "the archive is not built yet; run mvn verify");
        String version = Main.class.getPackage().getImplementationVersion();
        Release release = new Release(folder, version);
        String archive = code.resolveSibling("sluice-" + version + ".tar.gz").toString();
        try (Child tar = release.start(new ProcessBuilder("tar", "xzf", archive))) {
            assertThat(tar.awaitExit()).as(tar::output).isZero();
        }
        Files.createSymbolicLink(folder.resolve("sluice"), release.home().resolve("bin/sluice"));
        return release;
    }

    Path home() {
        return folder.resolve("sluice-" + version);
    }

    Child sluice(Map<String, String> environment, List<String> args) throws IOException {
        ProcessBuilder command = new ProcessBuilder(folder.resolve("sluice").toString());
        command.command().addAll(args);
        command.environment().remove("SLUICE_BOOTSTRAP_SERVERS");
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        command.environment().putAll(environment);
        return start(command);
    }

    Child start(ProcessBuilder command) throws IOException {
        return Child.start(command.directory(folder.toFile()), Files.createTempFile(folder, "output", ".log"));
    }
}
