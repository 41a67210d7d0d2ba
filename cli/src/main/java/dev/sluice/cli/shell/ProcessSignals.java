package dev.sluice.cli.shell;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The real signals. A shutdown hook would not do: it cannot choose the exit status, nor tell a signal from a handler's
 * {@code System.exit}. Reflection is used because javac's warning about {@code sun.misc.Signal} cannot be suppressed.
 */
final class ProcessSignals implements Signals {
    /** A supervisor such as timeout(1) signals both the process and its group, which is still one request. */
    private static final long ECHO_NANOS = 1_000_000_000L;

    private static final long NEVER = Long.MIN_VALUE;

    @Override
    public void onStop(Runnable action) {
        AtomicLong firstAt = new AtomicLong(NEVER);
        InvocationHandler onSignal = (proxy, method, arguments) -> {
            if (firstAt.compareAndSet(NEVER, System.nanoTime())) {
                action.run();
            } else if (System.nanoTime() - firstAt.get() > ECHO_NANOS) {
                Runtime.getRuntime().halt(1);
            }
            return null;
        };
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {handler}, onSignal);
            for (String name : List.of("INT", "TERM", "HUP")) {
                signal.getMethod("handle", signal, handler)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JVM does not let programs handle signals", e);
        }
    }
}
