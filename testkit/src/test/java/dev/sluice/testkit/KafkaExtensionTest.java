package dev.sluice.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class KafkaExtensionTest {
    private static KafkaConnection beforeAll;
    private final KafkaConnection constructed;

    KafkaExtensionTest(KafkaConnection kafka) {
        constructed = kafka;
    }

    @BeforeAll
    static void connect(KafkaConnection kafka) {
        beforeAll = kafka;
    }

    @Test
    void everyParameterNamesTheSameBroker(KafkaConnection kafka) {
        assertThat(List.of(beforeAll, constructed)).containsOnly(kafka);
    }

    @Test
    void aGroupReadsCommittedTransactionsOnly(KafkaConnection kafka) throws Exception {
        try (var producer = new Clients(kafka).producer("test", Map.of(), Map.of("transactional.id", "ledger"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("ledger", 0, null, new byte[] {1}))
                    .get();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("ledger", 0, null, new byte[] {2}))
                    .get();
            producer.commitTransaction();
        }

        assertThat(Records.first(kafka, "ledger")).containsExactly(2);
    }
}
