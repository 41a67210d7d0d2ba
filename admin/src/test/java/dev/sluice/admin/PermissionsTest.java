package dev.sluice.admin;

import static dev.sluice.admin.DeadLetterFilter.all;
import static dev.sluice.common.internal.client.Clients.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.admin.Selection.Pace;
import dev.sluice.common.SluiceException;
import dev.sluice.testkit.EmbeddedBroker;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PermissionsTest {
    @AutoClose
    private static final EmbeddedBroker BROKER = EmbeddedBroker.builder()
            .setting("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
            .setting("allow.everyone.if.no.acl.found", true)
            .start();

    @AutoClose
    private final FleetFixture on = new FleetFixture(BROKER.connection());

    @Test
    void aUserWhoMayNotDeleteRecordsStillResolvesThem() {
        on.kill(0, 3);
        allowOnly(AclOperation.READ, on.fleet.deadLetterTopic());

        assertThat(redriveAll().resolved()).isEqualTo(3);

        assertThat(on.readAll(on.fleet.deadLetterTopic())).hasSize(3);
        assertThat(on.ids(all())).isEmpty();
        assertThat(on.admin.status(on.fleet).dead()).isZero();
    }

    @Test
    void aRedriveThatMayNotWriteTasksNamesTheTopicAndLosesNothing() {
        failsWithoutWriting(on.fleet.readyTopic());
    }

    @Test
    void aRedriveThatCouldNotBeRecordedSendsNothing() {
        failsWithoutWriting(on.fleet.stateTopic());
    }

    @Test
    void aQueueThatTheUserMayNotReadHidesNothingOfAnother() {
        try (FleetFixture other = new FleetFixture(BROKER.connection())) {
            on.fill(on.fleet.queue(), 0, 1, FleetFixture.PUBLISHED);
            other.fill(other.fleet.queue(), 0, 1, FleetFixture.PUBLISHED);
            allowOnly(AclOperation.DESCRIBE, on.fleet.queue());

            assertThat(on.admin.statuses(List.of(on.fleet, other.fleet)).read())
                    .extracting(status ->
                            status.ready() + " " + status.oldestReadyAge().isPresent())
                    .containsExactly("1 false", "1 true");
        }
    }

    @Test
    void theDoctorNamesEachMissingPermission() {
        allowOnly(AclOperation.READ, on.fleet.readyTopic());
        allowOnly(AclOperation.CREATE, on.fleet.delayTopic());

        List<Finding> findings = on.admin.diagnose(on.fleet);

        DoctorTest.assertFound(
                findings, Finding.Level.FAIL, "may not write", "--operation Write --topic " + on.fleet.readyTopic());
        DoctorTest.assertFound(findings, Finding.Level.FAIL, "may not see", "--topic " + on.fleet.delayTopic());
        DoctorTest.assertFound(findings, Finding.Level.WARN, "not checked: cannot describe", "run this again");
    }

    private void failsWithoutWriting(String topic) {
        on.kill(0, 3);
        allowOnly(AclOperation.READ, topic);

        assertThatThrownBy(this::redriveAll).isInstanceOf(SluiceException.class).hasMessageContaining(topic);

        assertThat(on.readAll(on.fleet.readyTopic())).isEmpty();
        assertThat(on.ids(all())).hasSize(3);
    }

    private Progress redriveAll() {
        return on.admin.deadLetters(on.fleet).select(all()).redrive(Pace.UNLIMITED);
    }

    private void allowOnly(AclOperation operation, String topic) {
        AclBinding rule = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                new AccessControlEntry("User:*", "*", operation, AclPermissionType.ALLOW));
        await("restrict", on.kafka.createAcls(List.of(rule)).all());
        Awaitility.await()
                .until(() -> !await(
                                "check", on.kafka.describeAcls(rule.toFilter()).values())
                        .isEmpty());
    }
}
