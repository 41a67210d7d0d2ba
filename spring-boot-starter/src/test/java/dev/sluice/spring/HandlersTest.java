package dev.sluice.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.MDC;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** One application, whose settings are in application-mail.yml. */
@ExtendWith(KafkaExtension.class)
class HandlersTest {
    private static final String QUEUE = "shop.mail";
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final TaskType<Long> NUMBER = TaskType.serde(QUEUE, "number", Serdes.Long());
    private static final List<Object> SEEN = new CopyOnWriteArrayList<>();

    private static ConfigurableApplicationContext application;

    record Email(String to) {}

    abstract static class Digests<T> {
        @TaskHandler(queue = QUEUE, type = "digest")
        void digest(List<T> items) {
            SEEN.addAll(items);
        }
    }

    @Lazy
    static class Mailer extends Digests<Email> {
        @TaskHandler(queue = "${mail.queue}", type = "send")
        void send(Email email, TaskContext task) {
            SEEN.add(List.of(email, task.key(), MDC.get("sluice.type")));
        }

        @TaskHandler(queue = QUEUE, type = "number")
        void number(Long number) {
            SEEN.add(number);
        }

        @TaskHandler(queue = QUEUE, type = "stubborn")
        void stubborn(byte[] payload, TaskContext task) throws IOException {
            SEEN.add(task.attempt());
            throw new IOException("no route");
        }

        @TaskHandler(queue = QUEUE, type = "hopeless")
        void hopeless(byte[] payload) {
            throw Verdict.reject("never");
        }

        @Async
        @TaskHandler(queue = QUEUE, type = "later")
        CompletableFuture<String> later(byte[] payload) {
            SEEN.add(Thread.currentThread().getName());
            return CompletableFuture.failedFuture(new IOException("no route"));
        }

        @TaskHandler(queue = QUEUE)
        void rest(byte[] payload) {
            SEEN.add(new String(payload, UTF_8));
        }
    }

    @EnableAsync
    @Import(Mailer.class)
    static class Shop {
        @Bean
        TaskType<Long> number() {
            return NUMBER;
        }

        @Bean
        Handlers batches() {
            return worker -> worker.handleBatch(
                    TaskType.bytes(QUEUE, "batch"), 1, Duration.ZERO, batch -> SEEN.add("batch of " + batch.size()));
        }
    }

    @BeforeAll
    static void start(KafkaConnection kafka) {
        application = Applications.start(
                kafka,
                Shop.class,
                "spring.profiles.active=mail",
                "mail.queue=" + QUEUE,
                "spring.task.execution.thread-name-prefix=spring-pool-",
                "management.endpoints.web.exposure.include=health");
    }

    @AfterAll
    static void stop() {
        application.close();
    }

    @BeforeEach
    void forget() {
        SEEN.clear();
    }

    @Test
    void aMethodGetsItsPayloadContextAndLoggingContext() {
        var type = TaskType.json(QUEUE, "send", Email.class);
        publisher().publish(type.task(new Email("ada")).key("k")).join();

        awaitSeen(List.of(new Email("ada"), "k", "send"));
    }

    @Test
    void aGenericPayloadIsReadAsTheSubclassDeclaresIt() {
        publish("digest", "[{\"to\": \"ada\"}, {\"to\": \"bob\"}]");

        awaitSeen(new Email("ada"), new Email("bob"));
    }

    @Test
    void aTaskTypeBeanChoosesTheCodec() {
        publisher().publish(NUMBER.task(42L)).join();

        awaitSeen(42L);
    }

    @Test
    void aMethodWithNoTypeTakesTheOtherTasks() {
        publish("unheard-of", "not JSON");

        awaitSeen("not JSON");
    }

    @Test
    void aHandlersBeanJoinsTheSameWorker() {
        publish("batch", "x");

        awaitSeen("batch of 1");
    }

    @Test
    void aTypesOwnSettingWinsOverEveryTypes() {
        publish("stubborn", "x");

        awaitDead("stubborn", "failed");
        assertThat(SEEN).containsExactly(1, 2, 3);
    }

    @Test
    void aVerdictReachesTheWorker() {
        publish("hopeless", "x");

        awaitDead("hopeless", "rejected");
    }

    @Test
    void adviceAppliesAndAFailedStageRetries() {
        publish("later", "x");

        awaitDead("later", "failed");
        assertThat(SEEN).hasSize(2).allMatch(thread -> thread.toString().startsWith("spring-pool-"));
    }

    @Test
    void actuatorHasHealthAndMetrics() {
        publish("counted", "x");
        awaitSeen("x");

        HealthEndpoint health = application.getBean(HealthEndpoint.class);
        await().atMost(PATIENCE).until(() -> health.healthForPath("sluice").getStatus(), Status.UP::equals);
        assertThat(meters().get("sluice.slots").gauge().value()).isEqualTo(7);
        assertThat(meters().get("sluice.published")
                        .tag("queue", QUEUE)
                        .counter()
                        .count())
                .isPositive();
    }

    private static Publisher publisher() {
        return application.getBean(Publisher.class);
    }

    private static MeterRegistry meters() {
        return application.getBean(MeterRegistry.class);
    }

    private static void publish(String type, String payload) {
        publisher()
                .publish(TaskType.bytes(QUEUE, type).task(payload.getBytes(UTF_8)))
                .join();
    }

    private static void awaitSeen(Object... expected) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(SEEN).containsExactly(expected));
    }

    private static void awaitDead(String type, String reason) {
        var dead = meters().get("sluice.dead.letters")
                .tags("type", type, "reason", reason)
                .counter();
        await().atMost(PATIENCE).until(() -> dead.count() == 1);
    }
}
