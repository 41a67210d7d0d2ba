package dev.sluice.cli.demo;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.RetryPolicy;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Endless work for the dashboard to show. It comes in waves that outrun the workers, and some of it fails. */
final class Shop implements AutoCloseable {
    /** A task's payload. */
    record Order(long number, String customer) {}

    private static final TaskType<Order> RECEIPT = TaskType.json("mail", "receipt", Order.class);
    private static final TaskType<Order> REMINDER = TaskType.json("mail", "reminder", Order.class);
    private static final TaskType<Order> RESIZE = TaskType.json("photos", "resize", Order.class);
    private static final TaskType<Order> NOTIFY = TaskType.json("webhooks", "order-paid", Order.class);
    private static final Duration OUTAGE = Duration.ofSeconds(20);
    private static final int PARTITIONS = 6;
    private static final int TICK_MILLIS = 200;
    private static final int ORDERS_PER_TICK = 12;
    private static final double WAVE_TICKS = 250;

    private final KafkaConnection kafka;
    private final Publisher publisher;
    private final List<Worker> workers = new ArrayList<>();
    private long ticks;
    private long orders = 1000;

    Shop(KafkaConnection kafka) {
        this.kafka = kafka;
        publisher = Publisher.connect(kafka);
    }

    void open() {
        try (SluiceAdmin admin = SluiceAdmin.connect(kafka)) {
            List.of(RECEIPT, RESIZE, NOTIFY).forEach(type -> admin.create(Fleet.of(type.queue()), PARTITIONS));
        }
        for (int i = 0; i < 2; i++) {
            workers.add(worker(12)
                    .handle(RECEIPT, Shop::mail)
                    .handle(REMINDER, Shop::mail)
                    .start());
        }
        workers.add(worker(16).handle(RESIZE, (order, task) -> work(400)).start());
        workers.add(worker(32).handle(NOTIFY, Shop::call).start());
    }

    /** Takes one moment's orders. */
    void trade() throws InterruptedException {
        double wave = 1 + 0.6 * Math.sin(2 * Math.PI * ticks++ / WAVE_TICKS);
        for (long i = Math.round(ORDERS_PER_TICK * wave); i > 0; i--) {
            Order order = new Order(
                    ++orders, "customer-" + ThreadLocalRandom.current().nextInt(5000));
            send(RECEIPT.task(order).id("receipt-" + orders).key(order.customer()));
            send(NOTIFY.task(order).key(order.customer()));
            if (orders % 2 == 0) {
                send(RESIZE.task(order));
            }
            if (orders % 10 == 0) {
                send(REMINDER.task(order).key(order.customer()).delay(Duration.ofSeconds(30)));
            }
        }
        Thread.sleep(TICK_MILLIS);
    }

    @Override
    public void close() {
        try (publisher) {
            workers.parallelStream().forEach(Worker::close);
        }
    }

    private void send(Task<Order> task) {
        var unused = publisher.publish(task);
    }

    private Worker.Builder worker(int concurrency) {
        return Worker.builder(kafka)
                .concurrency(concurrency)
                .retry(RetryPolicy.defaults().maxAttempts(3))
                .shutdownHook(false);
    }

    private static void mail(Order order, TaskContext task) throws IOException, InterruptedException {
        work(300);
        if (order.number() % 199 == 0) {
            throw Verdict.reject("no mailbox for " + order.customer() + "@example.com");
        }
        if (isUnlucky(order, task, 83)) {
            throw new IOException("the mail server refused order " + order.number() + ": 421 too many connections");
        }
    }

    private static void call(Order order, TaskContext task) throws IOException, InterruptedException {
        work(200);
        if (isUnlucky(order, task, 311) || (task.attempt() == 1 && order.number() % 25 == 0)) {
            throw new SocketTimeoutException("the partner did not answer for order " + order.number());
        }
    }

    /** One order in so many meets an outage that outlasts its attempts, so a later redrive succeeds. */
    private static boolean isUnlucky(Order order, TaskContext task, int oneIn) {
        return order.number() % oneIn == 0
                && Instant.now().isBefore(task.publishedAt().plus(OUTAGE));
    }

    private static void work(int meanMillis) throws InterruptedException {
        Thread.sleep(ThreadLocalRandom.current().nextInt(meanMillis / 2, meanMillis * 3 / 2));
    }
}
