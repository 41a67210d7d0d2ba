package dev.sluice.producer.internal;

import dev.sluice.common.Task;
import dev.sluice.producer.PublishInterceptor;
import dev.sluice.producer.PublishInterceptor.Next;
import dev.sluice.producer.Receipt;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One interceptor, and all that follows it. */
record InterceptorChain(PublishInterceptor first, Next rest) implements Next {
    /** With no interceptors, this is {@code last} itself. */
    static Next of(List<PublishInterceptor> interceptors, Next last) {
        Next chain = last;
        for (int i = interceptors.size() - 1; i >= 0; i--) {
            chain = new InterceptorChain(interceptors.get(i), chain);
        }
        return chain;
    }

    @Override
    public CompletableFuture<Receipt> publish(Task<?> task) {
        return Objects.requireNonNull(
                first.intercept(task, rest), "an interceptor returned null; return the future of next.publish(task)");
    }

    @Override
    public Optional<CompletionStage<?>> result() {
        return rest.result();
    }
}
