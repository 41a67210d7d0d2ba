package dev.sluice.acceptance.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;

/**
 * The wires between the workers and the brokers: a relay on loopback for each broker. It tells whose a connection is from
 * the client id in its first request. Thread-safe.
 */
final class Network implements AutoCloseable {
    /** Of a request's size, type, version, correlation id and the length of its client id. */
    private static final int HEADER_BYTES = 14;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<ServerSocket> relays = new ArrayList<>();
    /** The client id behind each socket from a worker. */
    private final Map<Socket, String> open = new HashMap<>();

    private final Set<String> cut = new HashSet<>();
    private final Set<String> stalled = new HashSet<>();

    /** Returns the port that leads to this one. */
    synchronized int relayTo(int port) throws IOException {
        var relay = new ServerSocket(0, 200, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        relays.add(relay);
        threads.execute(() -> accept(relay, port));
        return relay.getLocalPort();
    }

    /** Closes the worker's connections, and each new one, until {@link #mend}. */
    synchronized void cut(String worker) {
        cut.add(worker);
        open.forEach((socket, client) -> {
            if (isAmong(cut, client)) {
                close(socket);
            }
        });
    }

    /** Holds back what the worker sends and is sent, and delivers it late, at {@link #mend}. */
    synchronized void stall(String worker) {
        stalled.add(worker);
    }

    synchronized void mend(String worker) {
        cut.remove(worker);
        stalled.remove(worker);
        notifyAll();
    }

    /** How many connections the worker has. */
    synchronized long connections(String worker) {
        return open.values().stream()
                .filter(client -> isAmong(Set.of(worker), client))
                .count();
    }

    @Override
    public synchronized void close() {
        relays.forEach(Network::close);
        open.keySet().forEach(Network::close);
        threads.shutdownNow();
    }

    private void accept(ServerSocket relay, int port) {
        try {
            while (true) {
                Socket worker = relay.accept();
                threads.execute(() -> connect(worker, port));
            }
        } catch (IOException | RejectedExecutionException e) {
            // The run is over.
        }
    }

    private void connect(Socket worker, int port) {
        try (worker;
                Socket broker = new Socket(worker.getLocalAddress(), port)) {
            worker.setTcpNoDelay(true);
            broker.setTcpNoDelay(true);
            var in = new DataInputStream(worker.getInputStream());
            byte[] header = new byte[HEADER_BYTES];
            in.readFully(header);
            byte[] id = in.readNBytes(Math.max(0, ByteBuffer.wrap(header).getShort(HEADER_BYTES - 2)));
            String client = new String(id, UTF_8);
            if (admit(worker, client)) {
                broker.getOutputStream().write(header);
                broker.getOutputStream().write(id);
                threads.execute(() -> pass(broker, worker, client));
                pass(worker, broker, client);
            }
        } catch (IOException | RejectedExecutionException e) {
            // The broker is away, or the worker has gone.
        } finally {
            forget(worker);
        }
    }

    private void pass(Socket from, Socket to, String client) {
        byte[] bytes = new byte[32 << 10];
        try (from;
                to) {
            var in = from.getInputStream();
            for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
                awaitFlow(client);
                to.getOutputStream().write(bytes, 0, count);
            }
        } catch (IOException | InterruptedException e) {
            // One end has closed, and now so has the other.
        }
    }

    private synchronized boolean admit(Socket worker, String client) {
        open.put(worker, client);
        return !isAmong(cut, client);
    }

    private synchronized void forget(Socket worker) {
        open.remove(worker);
    }

    private synchronized void awaitFlow(String client) throws InterruptedException {
        while (isAmong(stalled, client)) {
            wait();
        }
    }

    /** A worker's clients add their roles to its name. */
    private static boolean isAmong(Set<String> workers, String client) {
        return workers.stream().anyMatch(worker -> client.startsWith(worker + "-"));
    }

    private static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
