package dev.sluice.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.type.TypeFactory;

@SuppressWarnings("JavaUtilDate") // Payloads have them.
class JsonRoundTripTest {
    private static final int TRIES = 300;
    private static final List<String> ZONES =
            ZoneId.getAvailableZoneIds().stream().sorted().toList();
    /** As workers of the first release read and publishers wrote. */
    private static final JsonMapper FIRST_RELEASE = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    private static final TypeFactory TYPES = FIRST_RELEASE.getTypeFactory();

    record Box<T>(T value) {}

    enum Size {
        SMALL,
        LARGE {
            @Override
            public String toString() {
                return "big";
            }
        }
    }

    /** Two constants that print alike. */
    enum Unit {
        METRE,
        MINUTE;

        @Override
        public String toString() {
            return "m";
        }
    }

    record Kind(JavaType type, Function<Random, ?> values) {
        @Override
        public String toString() {
            return type.toCanonical();
        }

        Kind asKey() {
            return new Kind(
                    TYPES.constructMapType(Map.class, type, TYPES.constructType(Integer.class)),
                    random -> Map.of(values.apply(random), 1));
        }

        Kind boxed() {
            return new Kind(TYPES.constructParametricType(Box.class, type), random -> new Box<>(values.apply(random)));
        }
    }

    static Stream<Kind> kinds() {
        List<Kind> keys = List.of(
                kind(ZonedDateTime.class, JsonRoundTripTest::zoned),
                kind(OffsetDateTime.class, r -> zoned(r).toOffsetDateTime()),
                kind(OffsetTime.class, r -> zoned(r).toOffsetDateTime().toOffsetTime()),
                kind(Instant.class, r -> any(r, instant(r), instant(r), Instant.MIN, Instant.MAX)),
                kind(LocalDate.class, r -> any(r, zoned(r).toLocalDate(), LocalDate.MIN, LocalDate.MAX)),
                kind(LocalTime.class, r -> any(r, zoned(r).toLocalTime(), LocalTime.MIDNIGHT)),
                kind(LocalDateTime.class, r -> any(r, zoned(r).toLocalDateTime(), LocalDateTime.MAX)),
                kind(Duration.class, r -> Duration.ofSeconds(r.nextLong() >> r.nextInt(64), r.nextInt(1_000_000_000))),
                kind(Period.class, r -> Period.of(r.nextInt(), r.nextInt(30), -r.nextInt(400))),
                kind(Year.class, r -> Year.from(zoned(r))),
                kind(YearMonth.class, r -> YearMonth.from(zoned(r))),
                kind(MonthDay.class, r -> MonthDay.from(zoned(r))),
                kind(Month.class, r -> any(r, Month.values())),
                kind(DayOfWeek.class, r -> any(r, DayOfWeek.values())),
                kind(ZoneId.class, JsonRoundTripTest::zone),
                kind(ZoneOffset.class, r -> zoned(r).getOffset()),
                kind(Date.class, r -> Date.from(instant(r))),
                kind(BigDecimal.class, r -> BigDecimal.valueOf(any(r, r.nextLong(), 0L, 100L), r.nextInt(60) - 20)),
                kind(BigInteger.class, r -> new BigInteger(200, r).negate()),
                kind(Long.class, r -> any(r, r.nextLong(), Long.MIN_VALUE, Long.MAX_VALUE)),
                kind(Integer.class, r -> any(r, r.nextInt(), Integer.MIN_VALUE)),
                kind(Short.class, r -> (short) r.nextInt()),
                kind(Byte.class, r -> (byte) r.nextInt()),
                kind(Double.class, JsonRoundTripTest::real),
                kind(Float.class, r -> any(r, Float.intBitsToFloat(r.nextInt()), (float) real(r))),
                kind(Character.class, r -> any(r, (char) r.nextInt(Character.MIN_SURROGATE), ' ', '\0')),
                kind(
                        String.class,
                        r -> any(
                                r,
                                "",
                                " a\r\n",
                                "\uD83D\uDE00",
                                "a" + (char) r.nextInt(Character.MIN_SURROGATE) + "b")),
                kind(UUID.class, r -> new UUID(r.nextLong(), r.nextLong())),
                kind(
                        URI.class,
                        r -> URI.create(any(r, "", "a/../b", "https://example.com/%20?q=\u00e9#" + r.nextInt()))),
                kind(Locale.class, r -> any(r, Locale.getAvailableLocales())),
                kind(Currency.class, r -> Currency.getInstance(any(r, "EUR", "JPY"))),
                kind(Size.class, r -> any(r, Size.values())),
                kind(Unit.class, r -> any(r, Unit.values())));
        List<Kind> all = new ArrayList<>(List.of(
                kind(Timestamp.class, r -> Timestamp.from(instant(r))),
                kind(java.sql.Date.class, r -> java.sql.Date.valueOf(zoned(r).toLocalDate())),
                kind(Time.class, r -> Time.valueOf(zoned(r).toLocalTime())),
                kind(TimeZone.class, r -> TimeZone.getTimeZone(any(r, "Asia/Tokyo", "UTC", "GMT+05:30"))),
                kind(byte[].class, JsonRoundTripTest::bytes),
                kind(char[].class, r -> ("a" + r.nextInt()).toCharArray()),
                kind(double[].class, r -> new double[] {real(r)}),
                kind(ByteBuffer.class, r -> ByteBuffer.wrap(bytes(r))),
                kind(Path.class, r -> Path.of(any(r, "/var/a b", "in/a.txt"))),
                kind(OptionalInt.class, r -> any(r, OptionalInt.empty(), OptionalInt.of(r.nextInt()))),
                kind(OptionalLong.class, r -> any(r, OptionalLong.empty(), OptionalLong.of(r.nextLong()))),
                kind(OptionalDouble.class, r -> any(r, OptionalDouble.empty(), OptionalDouble.of(real(r)))),
                new Kind(
                        TYPES.constructType(new TypeReference<Optional<ZonedDateTime>>() {}),
                        r -> any(r, Optional.empty(), Optional.of(zoned(r))))));
        all.addAll(keys);
        keys.forEach(key -> all.add(key.asKey()));
        return all.stream().map(Kind::boxed);
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void aValueArrivesEqual(Kind kind) {
        Codec<Object> codec = codecOf(kind.type());
        Random random = new Random(1);
        for (int i = 0; i < TRIES; i++) {
            Box<?> sent = (Box<?>) kind.values().apply(random);
            byte[] json = codec.encode("q", new RecordHeaders(), sent);

            Box<?> got = (Box<?>) codec.decode("q", new RecordHeaders(), json);

            assertThat(got.value()).as(new String(json, UTF_8)).isEqualTo(sent.value());
        }
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void whatTheFirstReleaseCouldCarryPassesBetweenItAndThisOne(Kind kind) {
        Codec<Object> codec = codecOf(kind.type());
        Random random = new Random(2);
        for (int i = 0; i < TRIES; i++) {
            Box<?> sent = (Box<?>) kind.values().apply(random);
            byte[] stored;
            Box<?> before;
            try {
                stored = FIRST_RELEASE.writeValueAsBytes(sent);
                before = FIRST_RELEASE.readValue(stored, kind.type());
            } catch (RuntimeException e) {
                continue;
            }
            if (instantOf(sent) == Unit.MINUTE) {
                // It arrived as a metre.
                continue;
            }
            byte[] json = codec.encode("q", new RecordHeaders(), sent);

            Box<?> onNewWorker = (Box<?>) codec.decode("q", new RecordHeaders(), stored);
            Box<?> onOldWorker = FIRST_RELEASE.readValue(json, kind.type());

            assertThat(instantOf(onNewWorker)).as(new String(stored, UTF_8)).isIn(instantOf(sent), instantOf(before));
            assertThat(instantOf(onOldWorker)).as(new String(json, UTF_8)).isIn(instantOf(sent), instantOf(before));
        }
    }

    @Test
    void aTimeKeepsItsOffsetAndItsZone() {
        record Meeting(ZonedDateTime zoned, OffsetDateTime offset) {}
        String json = "{\"zoned\":\"2030-03-01T07:30+09:00[Asia/Tokyo]\",\"offset\":\"2030-03-01T07:30+09:00\"}";
        ZonedDateTime tokyo = ZonedDateTime.of(2030, 3, 1, 7, 30, 0, 0, ZoneId.of("Asia/Tokyo"));

        assertThat(codecOf(Meeting.class).decode("q", new RecordHeaders(), json.getBytes(UTF_8)))
                .isEqualTo(new Meeting(tokyo, tokyo.toOffsetDateTime()));
    }

    @Test
    void aCalendarKeepsItsTimeOfDay() {
        Calendar sent = GregorianCalendar.from(ZonedDateTime.parse("2030-03-01T07:30+09:00[Asia/Tokyo]"));
        Codec<Object> codec = codecOf(Calendar.class);

        var got = (GregorianCalendar)
                codec.decode("q", new RecordHeaders(), codec.encode("q", new RecordHeaders(), sent));

        assertThat(got.toZonedDateTime().toOffsetDateTime()).hasToString("2030-03-01T07:30+09:00");
    }

    /** The first release kept only the instant of a time with a zone. */
    private static Object instantOf(Box<?> box) {
        Object value = box.value();
        if (value instanceof Map<?, ?> map) {
            value = map.keySet().iterator().next();
        } else if (value instanceof Optional<?> optional && optional.isPresent()) {
            value = optional.get();
        }
        return value instanceof ZonedDateTime zoned ? zoned.toInstant() : value;
    }

    private static Codec<Object> codecOf(Type type) {
        return TaskType.json("q", null, new TypeReference<Object>() {
                    @Override
                    public Type getType() {
                        return type;
                    }
                })
                .codec();
    }

    private static <T> Kind kind(Class<T> type, Function<Random, T> values) {
        return new Kind(TYPES.constructType(type), values);
    }

    @SafeVarargs
    private static <T> T any(Random random, T... values) {
        return values[random.nextInt(values.length)];
    }

    /** From 1843 to 2096, so also from before zones had whole minutes. */
    private static Instant instant(Random random) {
        return Instant.ofEpochSecond(
                random.nextLong(-4_000_000_000L, 4_000_000_000L), any(random, 0, random.nextInt(1_000_000_000)));
    }

    private static ZoneId zone(Random random) {
        return any(
                random,
                ZoneId.of(ZONES.get(random.nextInt(ZONES.size()))),
                ZoneOffset.ofTotalSeconds(900 * random.nextInt(-72, 73)),
                ZoneId.of("UTC"),
                ZoneOffset.UTC);
    }

    private static ZonedDateTime zoned(Random random) {
        ZonedDateTime twiceThatNight = ZonedDateTime.parse("2030-10-27T02:30+01:00[Europe/Berlin]");
        return random.nextInt(20) == 0 ? twiceThatNight : instant(random).atZone(zone(random));
    }

    private static double real(Random random) {
        return any(
                random,
                Double.longBitsToDouble(random.nextLong()),
                random.nextDouble(),
                Double.NaN,
                Double.NEGATIVE_INFINITY,
                Double.MIN_VALUE,
                -0.0);
    }

    private static byte[] bytes(Random random) {
        byte[] bytes = new byte[random.nextInt(9)];
        random.nextBytes(bytes);
        return bytes;
    }
}
