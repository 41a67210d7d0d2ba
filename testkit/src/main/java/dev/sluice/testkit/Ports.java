package dev.sluice.testkit;

import dev.sluice.common.SluiceException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports. */
final class Ports {
    // Below the range that systems give to outgoing connections, which could take the port of a stopped broker.
    private static final int FIRST = 12_000;
    private static final int LAST = 32_000;
    private static final int TRIES = 100;

    private Ports() {}

    static String address(int port) {
        return "127.0.0.1:" + port;
    }

    static int free() {
        for (int tries = 1; ; tries++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, LAST);
            try {
                checkFree(port);
                return port;
            } catch (SluiceException e) {
                if (tries == TRIES) {
                    throw e;
                }
            }
        }
    }

    static void checkFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
        } catch (IOException e) {
            throw new SluiceException(
                    "cannot listen on port " + port + ": " + e.getMessage()
                            + "; stop what is using it, or choose another port",
                    e);
        }
    }
}
