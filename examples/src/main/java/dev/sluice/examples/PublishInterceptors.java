package dev.sluice.examples;

import dev.sluice.common.KafkaConnection;
import dev.sluice.producer.PublishInterceptor;
import dev.sluice.producer.Publisher;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Code around every publish. */
final class PublishInterceptors {
    private PublishInterceptors() {}

    static Publisher connect(KafkaConnection kafka, Supplier<String> currentUser, Consumer<String> audit) {
        // @start region=publish-interceptors
        PublishInterceptor audited = (task, next) -> next.publish(task).thenApply(receipt -> {
            audit.accept(receipt.id());
            return receipt;
        });
        var publisher = Publisher.builder(kafka)
                .intercept((task, next) -> next.publish(task.header("user", currentUser.get())))
                .intercept(audited)
                .connect();
        // @end
        return publisher;
    }
}
