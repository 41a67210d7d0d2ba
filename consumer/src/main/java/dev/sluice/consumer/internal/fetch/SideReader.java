package dev.sluice.consumer.internal.fetch;

import java.time.Duration;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;

/** A reader outside any group. It commits nothing, so {@code wakeup()} can safely cut its polls short. */
abstract class SideReader extends Reader {
    final Consumer<byte[], byte[]> consumer;

    SideReader(String topic, Shared shared, Consumer<byte[], byte[]> consumer) {
        super("read", topic, shared);
        this.consumer = consumer;
    }

    @Override
    public final void wake() {
        super.wake();
        consumer.wakeup();
    }

    @Override
    protected void cleanUp() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
