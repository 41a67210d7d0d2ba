package dev.sluice.acceptance.clusters;

import static dev.sluice.acceptance.clusters.SecuredBroker.LOGIN;
import static dev.sluice.acceptance.clusters.SecuredBroker.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.acceptance.processes.Settings;
import dev.sluice.cli.Main;
import dev.sluice.common.KafkaConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** TLS and SASL, from processes that log all they can, so that every word they print is searched for secrets. */
class SecurityTest {
    private static SecuredBroker broker;
    private static KafkaConnection someone;

    @TempDir
    Path directory;

    @BeforeAll
    static void start(@TempDir Path keys) {
        broker = new SecuredBroker(keys);
        someone = broker.userOf("mail");
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @Test
    @Execution(CONCURRENT)
    void tasksArePublishedAndRunWithNoSecretLogged() throws IOException {
        Path tasks = Files.writeString(directory.resolve("tasks.jsonl"), "1\n2\n3\n");
        Path ran = directory.resolve("ran");

        Child publish = sluice(someone, "publish", "mail", tasks.toString());
        assertThat(publish.awaitExit()).as(publish::output).isZero();
        Child work = sluice(someone, "work", "mail", "--until-empty", "--exec", "echo $(cat) >> '" + ran + "'");
        assertThat(work.awaitExit()).as(work::output).isZero();

        assertThat(Files.readAllLines(ran)).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(List.of(publish.output(), work.output()))
                .allSatisfy(output ->
                        assertThat(output).contains("sasl.jaas.config").doesNotContain(SECRET));
    }

    static Stream<Arguments> mistakes() {
        String jaas = "sasl.jaas.config";
        return Stream.of(
                arguments(jaas, SecuredBroker.login("mail", "not-" + SECRET), 1, "Authentication failed"),
                arguments(jaas, LOGIN + " username=mail password=my " + SECRET + ";", 2, jaas),
                arguments(jaas, "password=\"" + SECRET + "\";", 2, jaas),
                arguments(jaas, SECRET + " required;", 2, jaas),
                arguments("ssl.keystore.password", "not-" + SECRET, 2, "ssl.keystore.password"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    @Execution(CONCURRENT)
    void aMistakeInASecretIsNamedWithoutQuotingIt(String setting, String value, int status, String named) {
        Child create = sluice(someone.with(setting, value), "create", "mail");

        assertThat(create.awaitExit()).as(create::output).isEqualTo(status);
        assertThat(create.output()).doesNotContain(SECRET);
        assertThat(create.output().lines().filter(line -> line.startsWith("sluice: ")))
                .singleElement()
                .asString()
                .contains(named);
    }

    private Child sluice(KafkaConnection kafka, String... args) {
        ProcessBuilder command =
                Child.java(List.of("-Dorg.slf4j.simpleLogger.log.org.apache.kafka=debug"), Main.class, args);
        command.command().addAll(List.of("--config", Settings.save(kafka.settings(), directory)));
        command.environment().remove("SLUICE_BOOTSTRAP_SERVERS");
        command.environment().put("SLUICE_DEBUG", "1");
        return Child.start(command, directory.resolve(args[0] + ".log"));
    }
}
