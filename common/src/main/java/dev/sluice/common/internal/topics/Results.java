package dev.sluice.common.internal.topics;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.SluiceException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** What came of one request about many things: for each its own value, or its own failure. Not thread-safe. */
public final class Results<K, V> {
    private final Map<K, V> values = new LinkedHashMap<>();
    private final Map<K, SluiceException> failures = new LinkedHashMap<>();

    Results() {}

    static <K, V> Results<K, V> of(Collection<K> keys, Function<K, V> value) {
        Results<K, V> results = new Results<>();
        keys.forEach(key -> results.put(key, () -> value.apply(key)));
        return results;
    }

    /** The value, or throws this key's failure. */
    public V get(K key) {
        SluiceException failure = failures.get(key);
        if (failure != null) {
            throw failure;
        }
        return requireNonNull(values.get(key), () -> "nothing was asked about " + key);
    }

    /** Those that succeeded. */
    public Map<K, V> values() {
        return Collections.unmodifiableMap(values);
    }

    public Map<K, SluiceException> failures() {
        return Collections.unmodifiableMap(failures);
    }

    /** Every value, or throws the first failure. */
    public Map<K, V> all() {
        failures.keySet().forEach(this::get);
        return values();
    }

    void put(K key, Supplier<V> value) {
        try {
            values.put(key, value.get());
        } catch (SluiceException e) {
            fail(key, e);
        }
    }

    void fail(K key, SluiceException failure) {
        values.remove(key);
        failures.put(key, failure);
    }

    /** Takes a step for each key that has not failed. A key whose step throws has failed. */
    void forEach(Consumer<K> step) {
        new LinkedHashMap<>(values)
                .forEach((key, value) -> put(key, () -> {
                    step.accept(key);
                    return value;
                }));
    }
}
