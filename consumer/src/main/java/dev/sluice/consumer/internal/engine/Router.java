package dev.sluice.consumer.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Turns one queue's records into deliveries, each with its route. Thread-safe. */
public final class Router {
    /** Roughly what the objects around a record and around each header take. */
    private static final int RECORD_OVERHEAD = 256;

    private static final int HEADER_OVERHEAD = 96;
    private static final byte[] KNOWN_VERSION = TaskHeaders.CURRENT_VERSION.getBytes(UTF_8);

    private final Map<String, Route> named = new HashMap<>();
    private final Route otherTypes;
    private final Route noType;
    private final @Nullable String nameOfNoType;
    private final List<TypeGates> gates;

    public Router(List<Route> routes, Route unhandled) {
        Route unnamed = null;
        for (Route route : routes) {
            String name = nameOf(route);
            if (name == null) {
                unnamed = route;
            } else {
                named.put(name, route);
            }
        }
        otherTypes = unnamed != null ? unnamed : unhandled;
        noType = routes.size() == 1 ? routes.get(0) : otherTypes;
        nameOfNoType = nameOf(noType);
        gates = Stream.concat(routes.stream(), Stream.of(unhandled))
                .map(Route::gates)
                .toList();
    }

    public List<TypeGates> gates() {
        return gates;
    }

    /** Changes whenever the choice of which records are ordered does. */
    public int orderingFingerprint() {
        TreeSet<String> exceptions = new TreeSet<>();
        named.forEach((name, route) -> {
            if (isOrdered(route) != isOrdered(otherTypes)) {
                exceptions.add(name);
            }
        });
        return (isOrdered(otherTypes) + "," + isOrdered(noType) + exceptions).hashCode();
    }

    public List<Delivery> deliver(Log log, List<ConsumerRecord<byte[], byte[]>> records) {
        List<Delivery> deliveries = new ArrayList<>(records.size());
        for (ConsumerRecord<byte[], byte[]> record : records) {
            deliveries.add(deliver(log, record));
        }
        return deliveries;
    }

    private Delivery deliver(Log log, ConsumerRecord<byte[], byte[]> record) {
        int bytes =
                RECORD_OVERHEAD + Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        String type = null;
        boolean newerFormat = false;
        boolean hasDeadline = false;
        boolean tracked = false;
        // Until its key and value are asked for, a header keeps the whole fetch response in memory.
        for (Header header : record.headers().toArray()) {
            String name = header.key();
            byte[] value = header.value();
            bytes += HEADER_OVERHEAD + name.length() + (value == null ? 0 : value.length);
            if (value != null && value.length > 0) {
                switch (name) {
                    case TaskHeaders.TYPE -> type = new String(value, UTF_8);
                    case TaskHeaders.VERSION -> newerFormat = !Arrays.equals(value, KNOWN_VERSION);
                    case TaskHeaders.EXPIRES -> hasDeadline = true;
                    case TaskHeaders.TRACK -> tracked = true;
                    default -> {}
                }
            }
        }
        Route route = type == null ? noType : named.getOrDefault(type, otherTypes);
        Delivery delivery =
                new Delivery(log, record, route, type == null ? nameOfNoType : type, isOrdered(route), bytes);
        delivery.newerFormat = newerFormat;
        delivery.hasDeadline = hasDeadline;
        delivery.tracked = tracked;
        return delivery;
    }

    private static @Nullable String nameOf(Route route) {
        return route.binding() == null ? null : route.binding().type().name();
    }

    private static boolean isOrdered(Route route) {
        return route.policy().ordering() == Ordering.KEY;
    }
}
