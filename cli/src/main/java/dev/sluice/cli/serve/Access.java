package dev.sluice.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.text.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where the server listens, and the tokens that it takes. There is none that is open to a network. */
public final class Access {
    static final String LOOPBACK = "127.0.0.1";
    static final int DEFAULT_PORT = 8080;
    static final int MAX_TOKEN = 1024;

    private static final int MIN_TOKEN = 16;

    private final InetAddress address;
    private final int port;
    private final Map<Grant, String> tokens;

    /** What a token lets its holder do. */
    enum Grant {
        READ,
        ALL
    }

    private Access(InetAddress address, int port, Map<Grant, String> tokens) {
        this.address = address;
        this.port = port;
        this.tokens = tokens;
    }

    /** For this machine only, with no token. */
    public static Access loopback(int port) {
        return of(LOOPBACK, port, null, null);
    }

    static Access of(String host, int port, @Nullable String token, @Nullable String readToken) {
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("--port must be from 0 to 65535, but was " + port);
        }
        Map<Grant, String> tokens = new EnumMap<>(Grant.class);
        if (token != null) {
            tokens.put(Grant.ALL, checked("token", token));
        }
        if (readToken != null) {
            tokens.put(Grant.READ, checked("read-only token", readToken));
        }
        if (Set.copyOf(tokens.values()).size() < tokens.size()) {
            throw new IllegalArgumentException(
                    "the read-only token is the same as the full one, so it could discard tasks; make another");
        }
        InetAddress address = resolve(host);
        if (tokens.isEmpty() && !address.isLoopbackAddress()) {
            throw new IllegalArgumentException("--host " + Text.quote(host) + " would let other machines read and"
                    + " discard tasks; set a token in SLUICE_TOKEN or --token-file");
        }
        return new Access(address, port, tokens);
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
        return !tokens.isEmpty();
    }

    /** Empty for an unknown token. Takes the same time however much of one is right. */
    Optional<Grant> grantOf(String offered) {
        return tokens.entrySet().stream()
                .filter(known -> MessageDigest.isEqual(
                        offered.getBytes(UTF_8), known.getValue().getBytes(UTF_8)))
                .map(Map.Entry::getKey)
                .findAny();
    }

    private static String checked(String what, String token) {
        String secret = token.strip();
        if (!secret.matches("[!-~]{" + MIN_TOKEN + "," + MAX_TOKEN + "}")) {
            throw new IllegalArgumentException("the " + what + " must be " + MIN_TOKEN + " to " + MAX_TOKEN
                    + " ASCII characters with no space; \"openssl rand -hex 24\" makes one");
        }
        return secret;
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
