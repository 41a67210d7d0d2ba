package dev.sluice.cli.serve;

import static dev.sluice.cli.serve.Served.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.RetryPolicy;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A queue whose tasks all died on a real worker, which is now down. Of each 40, three are hopeless and one mendable. */
final class Night implements AutoCloseable {
    record Mail(int order, String to) {}

    final Fleet fleet = Fleet.of("mail-" + UUID.randomUUID().toString().substring(0, 8));
    final Queue<Mail> sent = new ConcurrentLinkedQueue<>();
    final SluiceAdmin admin;

    private final TaskType<Mail> type = TaskType.json(fleet.queue(), "send", Mail.class);
    private final TaskType<byte[]> raw = TaskType.bytes(fleet.queue(), "raw");
    private final KafkaConnection kafka;
    private final int tasks;

    Night(KafkaConnection kafka, int tasks) {
        this.kafka = kafka;
        this.tasks = tasks;
        admin = SluiceAdmin.connect(kafka);
        admin.create(fleet, 4);
        kill(IntStream.range(0, tasks)
                .mapToObj(n ->
                        task(n, "user" + n + "@example.com").id("mail-" + n).key("user" + n)));
    }

    Task<Mail> task(int order, String to) {
        return type.task(new Mail(order, to));
    }

    void kill(Stream<Task<Mail>> doomed) {
        try (Publisher publisher = Publisher.connect(kafka)) {
            doomed.map(publisher::publish).toList().forEach(CompletableFuture::join);
        }
        work(type, (mail, task) -> {
            throw switch (mail.order() % 40) {
                case 0, 1, 2 -> Verdict.reject("no mailbox for " + mail.to());
                case 3 -> Verdict.reject("template receipt-v" + mail.order() % 7 + " is missing");
                default -> Verdict.retry("the mail server timed out on order " + mail.order());
            };
        });
    }

    /** A task with any text for its payload. */
    void killRaw(String id, String payload) {
        try (Publisher publisher = Publisher.connect(kafka)) {
            publisher.publish(raw.task(payload.getBytes(UTF_8)).id(id)).join();
        }
        work(raw, (bytes, task) -> {
            throw Verdict.reject("unreadable");
        });
    }

    List<String> recoverRaw() {
        List<String> payloads = new CopyOnWriteArrayList<>();
        work(raw, (bytes, task) -> payloads.add(new String(bytes, UTF_8)));
        return payloads;
    }

    /** Runs a mended worker until the queue is empty. */
    void recover() {
        work(type, (mail, task) -> sent.add(mail));
    }

    /** Every task but the hopeless ones ran exactly once, and nothing is left anywhere. */
    void assertTotalsAddUp() {
        assertThat(sent.stream().mapToInt(Mail::order).sorted().toArray())
                .isEqualTo(IntStream.range(0, tasks).filter(n -> n % 40 > 2).toArray());
        FleetStatus status = admin.status(fleet);
        assertThat(Map.of("backlog", status.backlog(), "delayed", status.delayed(), "dead", status.dead()))
                .allSatisfy((name, count) -> assertThat(count).as(name).isZero());
    }

    private <T> void work(TaskType<T> handled, Handler<T> handler) {
        try (Worker worker = Worker.builder(kafka)
                .retry(RetryPolicy.defaults().maxAttempts(1))
                .shutdownHook(false)
                .handle(handled, handler)
                .start()) {
            eventually().until(() -> admin.isEmpty(fleet));
        }
    }

    @Override
    public void close() {
        admin.close();
    }
}
