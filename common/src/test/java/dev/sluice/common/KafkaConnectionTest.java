package dev.sluice.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaConnectionTest {
    private static final KafkaConnection KAFKA = KafkaConnection.to("broker:1");

    @ParameterizedTest
    @CsvSource({
        "acks,0",
        "acks,1",
        "enable.idempotence,false",
        "partitioner.ignore.keys,true",
        "partitioner.class,org.apache.kafka.clients.producer.RoundRobinPartitioner",
        "partitioner.class,org.apache.kafka.clients.producer.UniformStickyPartitioner",
        "enable.auto.commit,TRUE",
        "auto.offset.reset,latest",
        "isolation.level,read_uncommitted",
        "transactional.id,t",
        "group.id,g"
    })
    void aSettingThatBreaksAGuaranteeIsRefusedWithTheReason(String name, String value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KAFKA.with(name, value))
                .withMessageContaining(name + "=" + value + " is refused, because");
    }

    @Test
    void aPartitionerIsJudgedAsAClassTooAndOnesOwnIsTaken() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KAFKA.with("partitioner.class", RoundRobinPartitioner.class))
                .withMessageContaining("RoundRobinPartitioner is refused");
        assertThat(KAFKA.with("partitioner.class", "com.example.ByRegion").settings())
                .hasSize(2);
    }

    @Test
    void aSafeValueIsTakenHoweverItIsSpelled() {
        var kafka = KAFKA.with("acks", -1).with("enable.auto.commit", false).with("auto.offset.reset", "Earliest ");

        assertThat(kafka.settings()).hasSize(4);
    }

    @Test
    void aConnectionNeedsABroker() {
        assertThatIllegalArgumentException().isThrownBy(() -> KafkaConnection.to(" "));
        assertThatIllegalArgumentException().isThrownBy(() -> KafkaConnection.of(Map.of("client.id", "app")));
    }

    @Test
    void propertiesKeepTheirDefaultsAndLists() {
        Properties defaults = new Properties();
        defaults.setProperty("client.id", "app");
        Properties properties = new Properties(defaults);
        properties.put("bootstrap.servers", List.of("a:1", "b:2"));

        KafkaConnection kafka = KafkaConnection.of(properties);

        assertThat(kafka.bootstrapServers()).isEqualTo("a:1,b:2");
        assertThat(kafka.settings()).containsEntry("client.id", "app");
    }

    @Test
    void printingShowsNoSecret() {
        assertThat(KAFKA.with("ssl.key.password", "hunter2")).hasToString("Kafka at broker:1");
    }
}
