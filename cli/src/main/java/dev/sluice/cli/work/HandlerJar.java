package dev.sluice.cli.work;

import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.Worker;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Loads users' handlers. Their class loader stays open for as long as the process. */
final class HandlerJar {
    private HandlerJar() {}

    /** Also makes the jar's loader this thread's context loader, which the worker's threads inherit. */
    static void register(Path jar, @Nullable String childHeap, Worker.Builder worker) throws IOException {
        if (!Files.isReadable(jar)) {
            throw new IllegalArgumentException("cannot read --handlers " + jar + ": no such file, or no permission");
        }
        ClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, HandlerJar.class.getClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        List<ServiceLoader.Provider<Handlers>> providers;
        try {
            providers = ServiceLoader.load(Handlers.class, loader).stream().toList();
            for (var provider : providers) {
                if (childHeap == null) {
                    provider.get().register(worker);
                } else {
                    worker.isolate(provider.type(), childHeap);
                }
            }
        } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
            throw new IllegalArgumentException(
                    "cannot load the handlers of " + jar + ": " + KafkaErrors.describe(e), e);
        }
        if (providers.isEmpty()) {
            throw new IllegalArgumentException(jar + " has no handlers; it must be a jar that names their class in"
                    + " META-INF/services/" + Handlers.class.getName());
        }
    }
}
