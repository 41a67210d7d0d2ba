package dev.sluice.consumer.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.wire.TaskHeaders;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.core.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Turns one queue's records into deliveries, each with its route. Thread-safe. */
public final class Router {
    /** Roughly what the objects around a record and around each header take. */
    private static final int RECORD_OVERHEAD = 256;

    private static final int HEADER_OVERHEAD = 96;
    private static final byte[] KNOWN_VERSION = TaskHeaders.CURRENT_VERSION.getBytes(UTF_8);

    private final Map<String, Route> named = new HashMap<>();
    private final Route otherTypes;
    private final Route noType;

    public Router(List<Route> routes, Route unhandled) {
        Route unnamed = null;
        for (Route route : routes) {
            String name =
                    route.binding() == null ? null : route.binding().type().name();
            if (name == null) {
                unnamed = route;
            } else {
                named.put(name, route);
            }
        }
        otherTypes = unnamed != null ? unnamed : unhandled;
        noType = routes.size() == 1 ? routes.get(0) : otherTypes;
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
        Route route = noType;
        boolean knownFormat = true;
        // Until its key and value are asked for, a header keeps the whole fetch response in memory.
        for (Header header : record.headers().toArray()) {
            String name = header.key();
            byte[] value = header.value();
            bytes += HEADER_OVERHEAD + name.length() + (value == null ? 0 : value.length);
            if (value != null && value.length > 0) {
                if (name.equals(TaskHeaders.TYPE)) {
                    route = named.getOrDefault(new String(value, UTF_8), otherTypes);
                } else if (name.equals(TaskHeaders.VERSION)) {
                    knownFormat = Arrays.equals(value, KNOWN_VERSION);
                }
            }
        }
        return new Delivery(log, record, route, isOrdered(route), bytes, knownFormat);
    }

    private static boolean isOrdered(Route route) {
        return route.policy().ordering() == Ordering.KEY;
    }
}
