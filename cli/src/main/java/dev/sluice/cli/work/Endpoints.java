package dev.sluice.cli.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.text.Text;
import dev.sluice.consumer.Health;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tools.jackson.databind.json.JsonMapper;

/** Serves a worker's metrics and health. It binds at once, so a port in use is found before any task runs. */
final class Endpoints implements AutoCloseable {
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

    private final HttpServer server;
    private final String host;
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    /** A thread for each request, so that a slow client or scrape cannot delay a probe. */
    private final ExecutorService threads;

    /** @param onDeath is told if the thread that accepts requests dies, after which none is answered */
    Endpoints(String host, int port, Consumer<Throwable> onDeath) {
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("--http-port must be from 0 to 65535, but was " + port);
        }
        this.host = host;
        // The JDK's server is configured only through these.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
        System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "256");
        try {
            server = HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (IOException e) {
            throw new SluiceException(
                    "cannot listen on " + Text.line(host) + ":" + port + ": " + e.getMessage()
                            + "; choose another --http-port or --http-host",
                    e);
        }
        // Not in the watched group, as the failure of one request leaves the server well.
        ThreadGroup ordinary = Thread.currentThread().getThreadGroup();
        threads = Executors.newCachedThreadPool(job -> new Thread(ordinary, job, "sluice-http"));
        server.setExecutor(threads);
        startWatched(onDeath);
        new JvmMemoryMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    /** The server hides its thread, but makes it in the group of the thread that starts it. */
    private void startWatched(Consumer<Throwable> onDeath) {
        var group = new ThreadGroup("sluice-http") {
            @Override
            public void uncaughtException(Thread thread, Throwable error) {
                onDeath.accept(error);
            }
        };
        CompletableFuture.runAsync(server::start, start -> {
                    Thread starter = new Thread(group, start);
                    starter.setDaemon(true);
                    starter.start();
                })
                .join();
    }

    MeterRegistry registry() {
        return registry;
    }

    String url() {
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort();
    }

    /** Until this is called, every path is 404. */
    void serve(Supplier<Health> health) {
        server.createContext("/", exchange -> {
            try (exchange) {
                route(exchange, health);
            }
        });
    }

    private void route(HttpExchange exchange, Supplier<Health> health) throws IOException {
        if (!exchange.getRequestMethod().matches("GET|HEAD")) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            respond(exchange, 405, TEXT, "use GET\n");
            return;
        }
        switch (exchange.getRequestURI().getPath()) {
            case "/metrics" -> respond(exchange, 200, PROMETHEUS, registry.scrape());
            case "/health/live" -> probe(exchange, health.get(), Health::live);
            case "/health/ready" -> probe(exchange, health.get(), Health::ready);
            default -> respond(exchange, 404, TEXT, "try /metrics, /health/live or /health/ready\n");
        }
    }

    private static void probe(HttpExchange exchange, Health health, Predicate<Health> good) throws IOException {
        String body = JsonMapper.shared().writeValueAsString(health) + "\n";
        respond(exchange, good.test(health) ? 200 : 503, "application/json", body);
    }

    private static void respond(HttpExchange exchange, int status, String type, String body) throws IOException {
        byte[] bytes = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : body.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        if (bytes.length > 0) {
            exchange.getResponseBody().write(bytes);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
        registry.close();
    }
}
