package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each child a session of its own, where the system has {@code setsid}. The terminal's Ctrl-C then misses it, and
 * its whole tree can be killed, orphans included. Java cannot signal a process group, so a small shell does. That
 * shell also outlives a JVM that is killed outright, sees its input end, and kills the groups that are left.
 */
final class ProcessGroups implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProcessGroups.class);

    private static final String REAPER = """
            trap '' INT TERM HUP PIPE
            groups=' '
            while read -r verb pid; do
              if [ "$verb" = watch ]; then
                groups="$groups$pid "
              else
                kill -s KILL -- "-$pid"
                groups="${groups%% $pid *} ${groups#* $pid }"
              fi
              echo
            done
            for pid in $groups; do kill -s KILL -- "-$pid" "$pid"; done
            """;

    private final List<String> detach = Arrays.stream(
                    System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
            .map(directory -> Path.of(directory, "setsid"))
            .filter(path -> path.isAbsolute() && Files.isExecutable(path))
            .limit(1)
            .map(Path::toString)
            .toList();

    // Guarded by this, which only platform threads take.
    private final Set<Long> watched = new HashSet<>();
    private @Nullable Process reaper;
    private boolean closed;

    /** Starts {@code sh} with these arguments. The caller must {@link #kill} its group in the end. */
    Process shell(List<String> arguments, Map<String, String> environment) throws IOException {
        ProcessBuilder builder = detached(arguments);
        builder.environment().putAll(environment);
        Process process = builder.start();
        synchronized (this) {
            if (closed) {
                process.destroyForcibly();
            }
            watched.add(process.pid());
            tell("watch " + process.pid());
        }
        return process;
    }

    /** Kills whatever is left in the process's group. */
    synchronized void kill(Process process) {
        tell("kill " + process.pid());
        watched.remove(process.pid());
    }

    private ProcessBuilder detached(List<String> arguments) {
        List<String> command = new ArrayList<>(detach);
        command.add("sh");
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    private void tell(String order) {
        if (closed) {
            return;
        }
        try {
            if (reaper == null || !reaper.isAlive()) {
                reaper = detached(List.of("-c", REAPER, "sluice-reaper"))
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start();
                for (long pid : watched) {
                    exchange(reaper, "watch " + pid);
                }
                if (order.startsWith("watch")) {
                    return;
                }
            }
            exchange(reaper, order);
        } catch (IOException e) {
            LOG.warn("cannot {}, so its own children may be left running: {}", order, e.toString());
        }
    }

    private static void exchange(Process reaper, String order) throws IOException {
        reaper.getOutputStream().write((order + "\n").getBytes(US_ASCII));
        reaper.getOutputStream().flush();
        if (reaper.getInputStream().read() < 0) {
            throw new EOFException("the shell that kills process groups is gone");
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (reaper != null) {
            try {
                reaper.getOutputStream().close();
                reaper.waitFor(5, TimeUnit.SECONDS);
            } catch (IOException e) {
                LOG.debug("the shell that kills process groups was gone already", e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
