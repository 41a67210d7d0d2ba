package dev.sluice.acceptance.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.acceptance.processes.Child;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.regex.Pattern;

/**
 * A process that picks a port and prints it.
 *
 * @param announcement a pattern whose first group is its host and port
 */
record Server(Child process, String announcement) implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    String address() {
        Pattern pattern = Pattern.compile(announcement);
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(() ->
                        !process.isAlive() || pattern.matcher(process.output()).find());
        var found = pattern.matcher(process.output());
        assertThat(found.find()).as(process::output).isTrue();
        return found.group(1);
    }

    HttpResponse<String> get(String path, String... headers) throws IOException, InterruptedException {
        var request =
                HttpRequest.newBuilder(URI.create("http://" + address() + path)).timeout(PATIENCE);
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        process.close();
    }
}
