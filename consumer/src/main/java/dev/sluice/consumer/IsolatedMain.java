package dev.sluice.consumer;

import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.internal.process.jvm.TaskServer;

/** The main class of a child JVM. Its arguments name the {@link Handlers} classes. */
final class IsolatedMain {
    private IsolatedMain() {}

    /** Exits by itself, because the handlers' own threads could keep the JVM alive. */
    public static void main(String[] classes) {
        try {
            Worker.Builder builder = Worker.builder(KafkaConnection.to("never-used"));
            for (String name : classes) {
                builder.registerNew(Class.forName(name).asSubclass(Handlers.class));
            }
            TaskServer.serve(builder.bindings());
        } catch (Throwable e) {
            // One line, since the worker quotes only the end of the output.
            System.err.println(e);
            Runtime.getRuntime().halt(1);
        }
        System.exit(0);
    }
}
