package dev.sluice.consumer;

/** The service that {@code sluice work --handlers JAR} loads with {@link java.util.ServiceLoader}. */
public interface Handlers {
    void register(Worker.Builder worker);
}
