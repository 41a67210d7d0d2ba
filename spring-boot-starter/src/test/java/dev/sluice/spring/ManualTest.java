package dev.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.TaskContext;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.EmbeddedBroker;
import dev.sluice.testkit.KafkaExtension;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.stereotype.Service;
import tools.jackson.databind.json.JsonMapper;

/** The application that the manual shows. */
@ExtendWith(KafkaExtension.class)
@SuppressWarnings("MultipleTopLevelClasses") // The manual shows them together.
class ManualTest {
    @Import(Mail.class)
    static class Application {
        @Bean
        JsonMapper mapper() {
            return JsonMapper.builder().build();
        }

        @Bean
        MeterRegistry metrics() {
            return new SimpleMeterRegistry();
        }

        @Bean
        ObservationRegistry observations(MeterRegistry metrics) {
            var observations = ObservationRegistry.create();
            observations
                    .observationConfig()
                    .observationHandler(
                            DefaultMeterObservationHandler.builder(metrics).build());
            return observations;
        }

        // @start region=spring-type
        @Bean
        TaskType<Email> send(JsonMapper mapper) {
            return TaskType.json("mail", "send", Email.class, mapper);
        }
        // @end
    }

    static class OwnBroker {
        // @start region=spring-broker
        @Bean
        EmbeddedBroker broker() {
            return EmbeddedBroker.builder().start();
        }

        @Bean
        KafkaConnection kafka(EmbeddedBroker broker) {
            return broker.connection();
        }
        // @end

        @TaskHandler(queue = "shouts")
        String shout(String text) {
            return text + "!";
        }
    }

    @Test
    void aCallOnTheApplicationsOwnBrokerGetsTheResultOfTheFleetItNames() throws Exception {
        try (var application = Applications.startBare(
                KafkaConnection.to("never-used"),
                OwnBroker.class,
                "sluice.worker.group=second",
                "sluice.publisher.group=second")) {
            var task = TaskType.json("shouts", null, String.class).task("hello");
            var result = application.getBean(Publisher.class).call(task, String.class);

            assertThat(result.get(2, TimeUnit.MINUTES)).isEqualTo("hello!");
        }
    }

    @Test
    void anEnqueuedEmailReachesItsHandlerAndIsObserved(KafkaConnection kafka) {
        try (var application = Applications.startBare(kafka, Application.class)) {
            application.getBean(Mail.class).enqueue(new Email("ada", "hello"));

            MeterRegistry metrics = application.getBean(MeterRegistry.class);
            await().atMost(Duration.ofMinutes(2)).ignoreExceptions().untilAsserted(() -> {
                assertThat(metrics.get("sluice.publish").timer().count()).isOne();
                assertThat(metrics.get("sluice.process")
                                .tag("outcome", "succeeded")
                                .timer()
                                .count())
                        .isOne();
            });
        }
    }
}

// @start region=spring-mail
record Email(String userId, String body) {}

@Service
class Mail {
    static final TaskType<Email> SEND = TaskType.json("mail", "send", Email.class);
    private final Publisher publisher;

    Mail(Publisher publisher) {
        this.publisher = publisher;
    }

    void enqueue(Email email) {
        publisher.publish(SEND.task(email).key(email.userId())).join();
    }

    @TaskHandler(queue = "mail", type = "send")
    void send(Email email, TaskContext task) {
        System.out.println("attempt " + task.attempt() + " at " + email);
    }
}
// @end
