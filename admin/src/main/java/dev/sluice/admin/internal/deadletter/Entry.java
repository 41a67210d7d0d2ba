package dev.sluice.admin.internal.deadletter;

import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;

/** What the state topic says of one batch of dead letters, in the form laid out in docs/dead-letters.md. */
record Entry(State state, Offsets offsets) {
    static final String KEY_PREFIX = "resolved/";

    private static final String VERSION = "1";
    private static final Pattern PARTITION = Pattern.compile("(\\d{1,9}):([-,\\d]+)");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");
    /** Far more than a batch holds. It keeps a damaged range from filling the heap. */
    private static final long MAX_OFFSETS = 10_000_000;

    enum State {
        /** Someone is about to resolve them, and will then replace this entry. */
        CLAIMED,
        REDRIVEN,
        DISCARDED
    }

    /** What the keys of one dead-letter topic's entries start with. A topic made again has another id. */
    static String keyPrefix(Uuid topicId) {
        return KEY_PREFIX + topicId + "/";
    }

    static String newKey(Uuid topicId) {
        return keyPrefix(topicId) + UUID.randomUUID();
    }

    String format() {
        StringBuilder text = new StringBuilder(VERSION + " " + state.name().toLowerCase(Locale.ROOT));
        for (int partition : offsets.partitions()) {
            StringJoiner ranges = new StringJoiner(",", " " + partition + ":", "");
            long first = offsets.nextIn(partition, 0);
            while (first != Offsets.NONE) {
                long last = offsets.nextOut(partition, first) - 1;
                ranges.add(last == first ? Long.toString(first) : first + "-" + last);
                first = offsets.nextIn(partition, last + 1);
            }
            text.append(ranges);
        }
        return text.toString();
    }

    /** Empty if it is damaged or of another version, which leaves its dead letters unresolved. */
    static Optional<Entry> parse(String text) {
        String[] fields = text.split(" ");
        if (fields.length < 2 || !fields[0].equals(VERSION)) {
            return Optional.empty();
        }
        try {
            State state = State.valueOf(fields[1].toUpperCase(Locale.ROOT));
            Offsets offsets = new Offsets();
            long room = MAX_OFFSETS;
            for (int i = 2; i < fields.length; i++) {
                room = addPartition(fields[i], offsets, room);
            }
            return Optional.of(new Entry(state, offsets));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Returns the room that is left. */
    private static long addPartition(String field, Offsets offsets, long room) {
        Matcher form = matching(PARTITION, field);
        int partition = Integer.parseInt(form.group(1));
        long left = room;
        for (String text : form.group(2).split(",")) {
            Matcher range = matching(RANGE, text);
            long first = Long.parseLong(range.group(1));
            long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
            left -= last - first + 1;
            if (last < first || left < 0) {
                throw new IllegalArgumentException("bad range");
            }
            for (long offset = first; offset <= last; offset++) {
                offsets.add(partition, offset);
            }
        }
        return left;
    }

    private static Matcher matching(Pattern form, String text) {
        Matcher matcher = form.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException("bad field");
        }
        return matcher;
    }
}
