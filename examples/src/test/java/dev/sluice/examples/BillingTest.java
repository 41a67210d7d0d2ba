package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

// @start region=kafka-extension
@ExtendWith(KafkaExtension.class)
class BillingTest {
    @Test
    void anOrderIsBilled(KafkaConnection kafka) {
        var builder = Worker.builder(kafka);
        Billing.register(builder);
        try (var worker = builder.start();
                var publisher = Publisher.connect(kafka)) {
            var order = new Billing.Order(995);
            assertThat(Billing.bill(publisher, order)).isEqualTo(new Billing.Invoice(order));
        }
    }
}
// @end
