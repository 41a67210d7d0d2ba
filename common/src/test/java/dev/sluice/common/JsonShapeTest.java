package dev.sluice.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonNaming;

/** An object arrives whole or is refused, and JSON that was meant for another class is not read as nulls. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "EffectivelyPrivate"}) // Jackson uses them.
class JsonShapeTest {
    static class Money {
        private long cents;

        static Money of(long cents) {
            Money money = new Money();
            money.cents = cents;
            return money;
        }

        public long cents() {
            return cents;
        }
    }

    static final class Frozen {
        private final long cents;

        Frozen(long amount, boolean refund) {
            cents = refund ? -amount : amount;
        }

        Frozen(String amount, int base) {
            cents = Long.parseLong(amount, base);
        }

        public long cents() {
            return cents;
        }
    }

    static final class Price extends Money {
        public String currency = "EUR";

        Price() {}

        Price(long cents) {
            super.cents = cents;
        }
    }

    static final class Basket {
        private final List<String> items = new ArrayList<>();

        public List<String> getItems() {
            return items;
        }
    }

    record Invoice(String id, Map<String, List<Money>> lines) {}

    static Stream<Arguments> lossy() {
        Basket basket = new Basket();
        basket.getItems().add("tea");
        return Stream.of(
                Arguments.of(Money.of(5), "Money: cents;"),
                Arguments.of(new Frozen(5, false), "Frozen: cents;"),
                Arguments.of(new Price(5), "Price: cents;"),
                Arguments.of(new Invoice("i", Map.of("a", List.of(Money.of(5)))), "Money: cents;"),
                Arguments.of(basket, "Basket: items;"));
    }

    @ParameterizedTest
    @MethodSource("lossy")
    void anObjectThatWouldLoseAFieldIsRefused(Object payload, String named) {
        assertThatRuntimeException()
                .isThrownBy(() -> encode(payload))
                .withMessageContainingAll(named, "make it a record");
    }

    static final class Prefixed {
        private final Object lock = new Object();
        private String mName = "";
        private boolean isActive;
        private transient int cache;

        @JsonIgnore
        private String secret = "";

        @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
        private String password = "";

        @JsonProperty
        private long cents;

        public String getName() {
            return mName;
        }

        public void setName(String name) {
            mName = name;
        }

        public boolean isActive() {
            return isActive;
        }

        public void setActive(boolean active) {
            isActive = active;
        }
    }

    @Test
    void fieldsThatTravelUnderAnotherNameOrStayBehindOnPurposeAreFine() {
        Prefixed sent = new Prefixed();
        sent.setName("Ada");
        sent.setActive(true);
        sent.cache = 1;
        sent.secret = "s";
        sent.password = "p";
        sent.cents = 5;

        assertThat(encode(sent)).isEqualTo("{\"active\":true,\"cents\":5,\"name\":\"Ada\"}");
    }

    static final class Outgoing {
        private final long cents;
        private final String mNote = "paid";

        Outgoing(long amount, boolean refund) {
            cents = refund ? -amount : amount;
        }

        Outgoing(String amount, int base) {
            cents = Long.parseLong(amount, base);
        }

        public long getCents() {
            return cents;
        }

        public String getNote() {
            return mNote;
        }
    }

    @Test
    void aClassThatIsOnlyEverWrittenNeedsNoConstructorForJson() {
        assertThat(encode(new Outgoing(5, false))).isEqualTo("{\"cents\":5,\"note\":\"paid\"}");
    }

    record Confirm(String orderId, int count) {}

    record Confirms(List<Confirm> all) {}

    @Test
    void anObjectWithNoKnownFieldIsRefusedNamingBothSides() {
        assertThatRuntimeException()
                .isThrownBy(() -> decode(Confirm.class, "{'order_id':'o-1','Count':{'orderId':1}}"))
                .withMessageContaining(
                        "only the fields \"order_id\", \"Count\", but Confirm has \"orderId\", \"count\"");
        assertThatRuntimeException()
                .isThrownBy(() -> decode(Confirms.class, "{'all':[{'orderId':'o-1'},{'order_id':'o-2'}]}"))
                .withMessageContainingAll("order_id", "orderId");
        assertThatRuntimeException()
                .isThrownBy(() -> decode(Money.class, "{'cents':5}"))
                .withMessageContaining("\"cents\", but Money has none that JSON can set");
    }

    record Ping() {}

    record Aliased(@JsonAlias("order_id") String orderId) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Snake(String orderId) {}

    @JsonFormat(with = JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
    static final class Lenient {
        public String orderId = "";
    }

    @Test
    void aClassMayIgnoreTheCaseOfItsFields() {
        assertThat(decode(Lenient.class, "{'ORDERID':'o'}").orderId).isEqualTo("o");
    }

    record Flat(String note, @JsonUnwrapped Confirm confirm) {}

    record Open(String note, @JsonAnySetter Map<String, Object> rest) {}

    record Delegated(String orderId) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static Delegated of(Map<String, String> fields) {
            return new Delegated(String.valueOf(fields.get("id")));
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Circle.class, name = "circle"))
    interface Shape {}

    record Circle(int radius) implements Shape {}

    record Drawing(Shape shape) {}

    record Labelled(
            @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.EXTERNAL_PROPERTY, property = "is")
            Shape shape) {}

    @JsonDeserialize(builder = Built.Builder.class)
    record Built(String orderId) {
        static final class Builder {
            private String id = "";

            public Builder withOrderId(String orderId) {
                id = orderId;
                return this;
            }

            public Built build() {
                return new Built(id);
            }
        }
    }

    static Stream<Arguments> readable() {
        return Stream.of(
                Arguments.of("{}", new Confirm(null, 0)),
                Arguments.of("{'count':2}", new Confirm(null, 2)),
                Arguments.of("{'a':{'b':[1]},'c':2,'orderId':'o','d':3}", new Confirm("o", 0)),
                Arguments.of(
                        "{'all':[{},{'a':1,'count':2}]}",
                        new Confirms(List.of(new Confirm(null, 0), new Confirm(null, 2)))),
                Arguments.of("{'added':1}", new Ping()),
                Arguments.of("{'order_id':'o'}", new Aliased("o")),
                Arguments.of("{'order_id':'o'}", new Snake("o")),
                Arguments.of("{'orderId':'o'}", new Flat(null, new Confirm("o", 0))),
                Arguments.of("{'a':1,'note':'n'}", new Open("n", Map.of("a", 1))),
                Arguments.of("{'id':'o'}", new Delegated("o")),
                Arguments.of("{'shape':{'kind':'circle'}}", new Drawing(new Circle(0))),
                Arguments.of("{'shape':{'a':1,'kind':'circle','radius':2}}", new Drawing(new Circle(2))),
                Arguments.of("{'is':'circle','shape':{'a':1,'radius':2}}", new Labelled(new Circle(2))),
                Arguments.of("{'a':1}", new Open(null, Map.of("a", 1))),
                Arguments.of("{'a':1,'orderId':'o'}", new Built("o")));
    }

    @ParameterizedTest
    @MethodSource("readable")
    void extraOrMissingFieldsAndJacksonsOwnWaysToNameThemAreFine(String json, Object expected) {
        assertThat(decode(expected.getClass(), json)).isEqualTo(expected);
    }

    static final class Bag {
        private final Map<String, Object> rest = new HashMap<>();

        @JsonAnyGetter
        Map<String, Object> all() {
            return rest;
        }

        @JsonAnySetter
        void put(String name, Object value) {
            rest.put(name, value);
        }
    }

    @Test
    void aBagOfAnyFieldsTravelsWhole() {
        assertThat(encode(decode(Bag.class, "{'a':1}"))).isEqualTo("{\"a\":1}");
    }

    @Test
    void aFieldsOwnFormatStands() {
        record Stamped(@JsonFormat(pattern = "yyyy-MM-dd") Timestamp at) {}

        assertThat(encode(new Stamped(Timestamp.from(Instant.ofEpochSecond(0, 1)))))
                .isEqualTo("{\"at\":\"1970-01-01\"}");
    }

    @SuppressWarnings("unchecked") // It is the payload's own class.
    private static <T> String encode(T payload) {
        Codec<T> codec = TaskType.json("q", null, (Class<T>) payload.getClass()).codec();
        return new String(codec.encode("q", new RecordHeaders(), payload), UTF_8);
    }

    private static <T> T decode(Class<T> type, String json) {
        return TaskType.json("q", null, type)
                .codec()
                .decode("q", new RecordHeaders(), json.replace('\'', '"').getBytes(UTF_8));
    }
}
