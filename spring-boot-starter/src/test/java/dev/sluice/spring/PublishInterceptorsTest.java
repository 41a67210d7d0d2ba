package dev.sluice.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.producer.PublishInterceptor;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

@ExtendWith(KafkaExtension.class)
class PublishInterceptorsTest {
    static class Beans {
        final List<String> seenByLast = new ArrayList<>();

        @Bean
        @Order(2)
        PublishInterceptor last() {
            return (task, next) -> {
                task.headers().forEach(header -> seenByLast.add(new String(header.value(), UTF_8)));
                return next.publish(task);
            };
        }

        @Bean
        @Order(1)
        PublishInterceptor first() {
            return (task, next) -> next.publish(task.header("by", "first"));
        }
    }

    @Test
    void beansInterceptInTheirOrder(KafkaConnection kafka) {
        try (var application = Applications.startBare(kafka, Beans.class)) {
            application
                    .getBean(Publisher.class)
                    .publish(TaskType.json("intercepted", null, String.class).task("x"))
                    .join();

            assertThat(application.getBean(Beans.class).seenByLast).containsExactly("first");
        }
    }
}
