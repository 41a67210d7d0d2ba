package dev.sluice.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.text.Text;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.Health;
import dev.sluice.testkit.EmbeddedBroker;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** The demo's worker processes, each a real {@code sluice work}. */
final class Crew implements AutoCloseable {
    static final int CONCURRENCY = 8;

    private static final String INHERITED_OPTIONS =
            "--enable-native-access.*|-.sun.misc.*|-XX:SharedArchive.*|-Xlog:.*";

    private record Member(Process process, Thread listener, int port, Path log) {}

    private final List<Member> members = new ArrayList<>();
    private final Path folder;
    private final String servers;
    private final Tally tally;

    Crew(Path folder, String servers, Tally tally) throws IOException {
        this.folder = folder;
        this.servers = servers;
        this.tally = tally;
        Path services = Files.createDirectories(folder.resolve("handlers/META-INF/services"));
        Files.writeString(services.resolve(Handlers.class.getName()), Thumbnails.class.getName());
    }

    /** Starts one more worker, and returns its process id. */
    long add() throws IOException {
        int port = EmbeddedBroker.freePort();
        List<String> command = java();
        command.addAll(List.of("dev.sluice.cli.Main", "work", Thumbnails.TYPE.queue(), "--handlers", "handlers"));
        command.addAll(List.of("-b", servers, "--concurrency=" + CONCURRENCY, "--http-port=" + port));
        Path log = folder.resolve("worker-" + (members.size() + 1) + ".log");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectError(log.toFile())
                .start();
        Thread listener = new Thread(() -> process.inputReader(UTF_8).lines().forEach(tally::accept), "demo-listener");
        listener.start();
        members.add(new Member(process, listener, port, log));
        return process.pid();
    }

    /** Of the workers that answer so far. Throws if one has died. */
    List<Health> health() throws IOException {
        List<Health> all = new ArrayList<>();
        for (Member member : members) {
            if (!member.process().isAlive()) {
                throw failureOf(member);
            }
            ask(member).ifPresent(all::add);
        }
        return all;
    }

    /** Sends SIGTERM, and throws unless every worker drains and exits with 0. */
    void stop() throws IOException, InterruptedException {
        members.forEach(member -> member.process().toHandle().destroy());
        for (Member member : members) {
            if (!member.process().waitFor(1, TimeUnit.MINUTES)
                    || member.process().exitValue() != 0) {
                throw failureOf(member);
            }
            member.listener().join();
        }
    }

    @Override
    public void close() {
        members.forEach(member -> member.process().toHandle().destroyForcibly());
        members.forEach(member -> member.process().onExit().join());
    }

    /** This JVM again, set to start quickly. */
    private static List<String> java() {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches(INHERITED_OPTIONS))
                .forEach(command::add);
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        command.addAll(List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath));
        return command;
    }

    private static Optional<Health> ask(Member member) {
        try {
            URI probe = URI.create("http://127.0.0.1:" + member.port() + "/health/live");
            var connection = (HttpURLConnection) probe.toURL().openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout(2000);
            connection.setReadTimeout(2000);
            try (InputStream body = connection.getInputStream()) {
                return Optional.of(JsonMapper.shared().readValue(body.readAllBytes(), Health.class));
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static SluiceException failureOf(Member member) throws IOException {
        String last = Files.readString(member.log()).lines().reduce("", (earlier, later) -> later);
        return new SluiceException("worker " + member.process().pid() + " failed; its log ends " + Text.line(last));
    }
}
