package dev.sluice.consumer;

/**
 * An application's handlers and their settings, apart from any one worker. {@code sluice work --handlers JAR} loads
 * them with {@link java.util.ServiceLoader}; {@link Worker.Builder#isolate}, the test kit and Spring Boot take them too.
 */
public interface Handlers {
    void register(Worker.Builder worker);
}
