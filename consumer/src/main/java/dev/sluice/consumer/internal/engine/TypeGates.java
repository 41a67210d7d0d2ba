package dev.sluice.consumer.internal.engine;

import dev.sluice.common.internal.text.Text;
import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.schedule.Gate;
import dev.sluice.consumer.internal.threads.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The gates of the types that one handler takes, made when first needed. Pauses, caps and circuit breakers all come
 * down to a gate's limit. Guarded by the engine's lock.
 */
public final class TypeGates {
    /** Publishers choose the names that reach a catch-all handler. Past this many, new ones share a gate. */
    private static final int MAX_TYPES = 1_000;

    private static final String OTHERS = "";

    private record Entry(Gate gate, @Nullable Breaker breaker) {}

    private final Engine engine;
    private final Clock clock;
    private final Policy policy;
    private final Controls orders;
    private final int batchSize;
    private final long lingerMillis;
    private final boolean alwaysGated;
    private final Map<String, Entry> entries = new HashMap<>();

    public TypeGates(Engine engine, Clock clock, @Nullable Binding<?> binding, Policy policy, Controls orders) {
        this.engine = engine;
        this.clock = clock;
        this.policy = policy;
        this.orders = orders;
        batchSize = binding instanceof Binding.Batched<?> batched ? batched.size() : 1;
        lingerMillis =
                binding instanceof Binding.Batched<?> batched ? batched.linger().toMillis() : 0;
        alwaysGated = batchSize > 1 || policy.concurrency() < Integer.MAX_VALUE || policy.probeEvery() != null;
    }

    /** Call when the orders or a breaker have changed. */
    public void refresh(long now) {
        entries.forEach((type, entry) -> entry.gate().limit(limitOf(type, entry.breaker()), now));
    }

    public long openBreakers() {
        return entries.values().stream()
                .filter(entry -> entry.breaker() != null && !entry.breaker().isClosed())
                .count();
    }

    /** Needs no lock. */
    boolean appliesTo(Delivery task) {
        return alwaysGated || orders.isPaused(task.type);
    }

    /** Also gives the task its breaker. */
    @Nullable
    Gate gateOf(Delivery task) {
        if (!appliesTo(task)) {
            return null;
        }
        boolean paused = orders.isPaused(task.type);
        String type = Objects.requireNonNullElse(task.type, OTHERS);
        String name = paused || entries.size() < MAX_TYPES || entries.containsKey(type) ? type : OTHERS;
        Entry entry = entries.get(name);
        if (entry == null) {
            Breaker breaker = breakerFor(task.route.meters().queue() + "/" + Text.line(name, 256));
            entry = new Entry(
                    task.partition().queue().addGate(limitOf(name, breaker), batchSize, lingerMillis), breaker);
            entries.put(name, entry);
        }
        task.breaker = entry.breaker();
        return entry.gate();
    }

    private @Nullable Breaker breakerFor(String name) {
        Duration probeEvery = policy.probeEvery();
        return probeEvery == null
                ? null
                : new Breaker(name, probeEvery, clock, () -> engine.tell(core -> refresh(clock.millis())));
    }

    private int limitOf(String type, @Nullable Breaker breaker) {
        return orders.isPaused(type)
                ? 0
                : Math.min(policy.concurrency(), breaker == null ? Integer.MAX_VALUE : breaker.limit());
    }
}
