package dev.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Interceptor;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

@ExtendWith(KafkaExtension.class)
class InterceptorsTest {
    private static final String QUEUE = "intercepted-attempts";

    static class Beans {
        final List<String> calls = new CopyOnWriteArrayList<>();

        @Bean
        @Order(2)
        Interceptor inner() {
            return noting("inner");
        }

        @Bean
        @Order(1)
        Interceptor outer() {
            return noting("outer");
        }

        @TaskHandler(queue = QUEUE)
        void handle(String note) {
            calls.add(note);
        }

        private Interceptor noting(String name) {
            return (task, next) -> {
                calls.add(name);
                next.run();
            };
        }
    }

    @Test
    void beansRunAroundHandlerMethodsInTheirOrder(KafkaConnection kafka) {
        try (var application = Applications.startBare(kafka, Beans.class)) {
            var task = TaskType.json(QUEUE, null, String.class).task("handler");

            assertThat(application.getBean(Publisher.class).call(task, String.class))
                    .succeedsWithin(Duration.ofMinutes(2));
            assertThat(application.getBean(Beans.class).calls).containsExactly("outer", "inner", "handler");
        }
    }
}
