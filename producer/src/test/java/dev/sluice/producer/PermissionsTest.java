package dev.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.testkit.EmbeddedBroker;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** As a user who may write to the topics {@code open-*}, only see {@code seen-*}, and create none. */
class PermissionsTest {
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final int PORT = EmbeddedBroker.freePort();

    private static EmbeddedBroker broker;
    private static Admin admin;

    @BeforeAll
    static void start() throws Exception {
        broker = EmbeddedBroker.builder()
                .listener(SecurityProtocol.SASL_PLAINTEXT, PORT)
                .setting("sasl.enabled.mechanisms", "PLAIN")
                .setting("listener.name.sasl_plaintext.plain.sasl.jaas.config", LOGIN + "user_app=\"right\";")
                .setting("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .setting("super.users", "User:ANONYMOUS")
                .start();
        admin = new Clients(broker.connection()).connectAdmin();
        admin.createAcls(List.of(allow(AclOperation.WRITE, "open-"), allow(AclOperation.DESCRIBE, "seen-")))
                .all()
                .get();
        await().until(() ->
                admin.describeAcls(AclBindingFilter.ANY).values().get().size() == 2);
    }

    @AfterAll
    static void stop() {
        admin.close();
        broker.close();
    }

    @Test
    void writeOnAnExistingQueueIsEnough() {
        new Topics(new Clients(broker.connection()), admin).ensureQueue("open-mail", 1);

        assertThat(publishTo("open-mail").offset()).isZero();
    }

    @Test
    void aMissingQueueComesWithTheCommandThatCreatesIt() {
        assertThatThrownBy(() -> publishTo("open-missing"))
                .isInstanceOf(SluiceException.class)
                .hasMessageContainingAll(
                        "topic open-missing is missing and this user may not create it",
                        "kafka-topics.sh --create --topic open-missing --partitions 12",
                        "--config retention.ms=-1");
    }

    @Test
    void aQueueThatMayNotBeWrittenNamesThePermission() {
        new Topics(new Clients(broker.connection()), admin).ensureQueue("seen-mail", 1);

        assertThatThrownBy(() -> publishTo("seen-mail"))
                .cause()
                .isInstanceOf(SluiceException.class)
                .hasMessageContainingAll("seen-mail", "needs Write");
    }

    @Test
    void aWrongPasswordIsOneLineThatDoesNotQuoteIt() {
        assertThatThrownBy(() -> Publisher.connect(app("hunter2")))
                .isInstanceOf(SluiceException.class)
                .hasMessageContaining("Authentication failed")
                .hasMessageNotContainingAny("hunter2", "\n");
    }

    private static Receipt publishTo(String queue) {
        try (var publisher = Publisher.connect(app("right"))) {
            return publisher
                    .publish(TaskType.bytes(queue, null).task(new byte[1]))
                    .join();
        }
    }

    private static KafkaConnection app(String password) {
        return KafkaConnection.to("127.0.0.1:" + PORT)
                .with("security.protocol", "SASL_PLAINTEXT")
                .with("sasl.mechanism", "PLAIN")
                .with("sasl.jaas.config", LOGIN + "username=\"app\" password=\"" + password + "\";");
    }

    private static AclBinding allow(AclOperation operation, String prefix) {
        return new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, prefix, PatternType.PREFIXED),
                new AccessControlEntry("User:app", "*", operation, AclPermissionType.ALLOW));
    }
}
