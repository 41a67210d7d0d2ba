package dev.sluice.consumer.internal.process;

import dev.sluice.consumer.internal.process.jvm.TaskServer;
import java.io.File;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Starts the Java that runs this JVM, with the classes that this JVM has. */
final class JavaCommand {
    private JavaCommand() {}

    static Program of(Class<?> main, List<? extends Class<?>> handlers, String maxHeap) {
        List<String> arguments = new ArrayList<>(List.of(
                "-c",
                TaskServer.LAUNCH,
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + maxHeap,
                "-XX:+ExitOnOutOfMemoryError",
                // A JVM that is killed would leave its file of counters behind.
                "-XX:+PerfDisableSharedMem",
                "-cp",
                classPath(handlers),
                main.getName()));
        List<String> names = handlers.stream().map(Class::getName).toList();
        arguments.addAll(names);
        return new Program("java -Xmx" + maxHeap + " " + String.join(" ", names), arguments, true);
    }

    private static String classPath(List<? extends Class<?>> handlers) {
        Set<String> entries = new LinkedHashSet<>();
        entries.add(System.getProperty("java.class.path", ""));
        entries.add(System.getProperty("jdk.module.path", ""));
        entries.remove("");
        for (Class<?> type : handlers) {
            Deque<URLClassLoader> parentsFirst = new ArrayDeque<>();
            for (ClassLoader loader = type.getClassLoader(); loader != null; loader = loader.getParent()) {
                if (loader instanceof URLClassLoader listed) {
                    parentsFirst.push(listed);
                }
            }
            for (URLClassLoader loader : parentsFirst) {
                for (URL url : loader.getURLs()) {
                    entries.add(fileOf(url, type));
                }
            }
        }
        return String.join(File.pathSeparator, entries);
    }

    private static String fileOf(URL url, Class<?> type) {
        if (!url.getProtocol().equals("file")) {
            throw new IllegalArgumentException("cannot isolate " + type.getName() + ": a child JVM cannot load " + url
                    + "; run the application from unpacked jars");
        }
        return Path.of(URI.create(url.toString().replace(" ", "%20"))).toString();
    }
}
