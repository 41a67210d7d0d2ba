package dev.sluice.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.text.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Where the server listens, and the token that it asks for. There is none that is open to a network. */
public final class Access {
    static final String LOOPBACK = "127.0.0.1";
    static final int DEFAULT_PORT = 8080;
    static final int MAX_TOKEN = 1024;

    private static final int MIN_TOKEN = 16;

    private final InetAddress address;
    private final int port;
    private final @Nullable String token;

    private Access(InetAddress address, int port, @Nullable String token) {
        this.address = address;
        this.port = port;
        this.token = token;
    }

    /** For this machine only, with no token. */
    public static Access loopback(int port) {
        return of(LOOPBACK, port, null);
    }

    static Access of(String host, int port, @Nullable String token) {
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("--port must be from 0 to 65535, but was " + port);
        }
        String secret = token == null ? null : token.strip();
        if (secret != null && !secret.matches("[!-~]{" + MIN_TOKEN + "," + MAX_TOKEN + "}")) {
            throw new IllegalArgumentException("the token must be " + MIN_TOKEN + " to " + MAX_TOKEN
                    + " ASCII characters with no space; \"openssl rand -hex 24\" makes one");
        }
        InetAddress address = resolve(host);
        if (secret == null && !address.isLoopbackAddress()) {
            throw new IllegalArgumentException("--host " + Text.quote(host) + " would let other machines read and"
                    + " discard tasks; set a token in SLUICE_TOKEN or --token-file");
        }
        return new Access(address, port, secret);
    }

    /** The address that was checked, so that a name cannot resolve to another when the server binds. */
    String address() {
        return address.getHostAddress();
    }

    int port() {
        return port;
    }

    String url(int boundPort) {
        String host = address.isAnyLocalAddress() ? LOOPBACK : address();
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + boundPort;
    }

    boolean needsToken() {
        return token != null;
    }

    /** Takes the same time however much of the token is right. */
    boolean accepts(String offered) {
        return token != null && MessageDigest.isEqual(offered.getBytes(UTF_8), token.getBytes(UTF_8));
    }

    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(
                    "--host " + Text.quote(host) + " is not an address; give one of this machine's, or 0.0.0.0", e);
        }
    }
}
