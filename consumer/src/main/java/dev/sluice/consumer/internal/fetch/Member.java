package dev.sluice.consumer.internal.fetch;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;

/**
 * A place in a consumer group. Under {@code group.protocol=consumer}, one refused heartbeat, as for an expired
 * password, makes Kafka's consumer give up its partitions and never join again. This one is then replaced by a new one.
 * Only its reader's thread uses it, except for metrics.
 */
final class Member {
    private static final Duration LEAVING = Duration.ofSeconds(1);

    private final Supplier<Consumer<byte[], byte[]>> factory;
    private final boolean givesUp;
    private volatile Consumer<byte[], byte[]> current;
    private Runnable subscription = () -> {};
    private boolean doubted;

    /** @param givesUp whether the factory's consumers speak that protocol */
    Member(Supplier<Consumer<byte[], byte[]>> factory, boolean givesUp) {
        this.factory = factory;
        this.givesUp = givesUp;
        this.current = factory.get();
    }

    /** Passes each call to whichever consumer is the current one. */
    @SuppressWarnings("unchecked")
    Consumer<byte[], byte[]> consumer() {
        return (Consumer<byte[], byte[]>) Proxy.newProxyInstance(
                Consumer.class.getClassLoader(), new Class<?>[] {Consumer.class}, (proxy, method, args) -> {
                    try {
                        return method.invoke(current, args);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    void subscribe(String topic, ConsumerRebalanceListener listener) {
        subscription = () -> current.subscribe(List.of(topic), listener);
        subscription.run();
    }

    /** Call on any error: Kafka does not say which of them are final. */
    void doubt() {
        doubted = givesUp;
    }

    /** A consumer that has given up holds no partition, and one that holds none is replaced at no cost. */
    void replaceIfSpent() {
        if (doubted && current.assignment().isEmpty()) {
            Consumer<byte[], byte[]> spent = current;
            current = factory.get();
            doubted = false;
            subscription.run();
            spent.close(CloseOptions.timeout(LEAVING));
        }
    }
}
