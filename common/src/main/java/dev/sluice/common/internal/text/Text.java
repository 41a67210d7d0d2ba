package dev.sluice.common.internal.text;

/** Keeps other people's text harmless and short in logs, messages and terminals. */
public final class Text {
    private static final int MAX_NAME = 256;

    private Text() {}

    /** One line, with control characters and direction overrides spelled out. */
    public static String line(String text) {
        int plain = 0;
        while (plain < text.length() && !steersTerminal(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        StringBuilder out = new StringBuilder(text.length()).append(text, 0, plain);
        for (int i = plain; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                default -> {
                    if (steersTerminal(c)) {
                        out.append(String.format("\\u%04x", (int) c));
                    } else {
                        out.append(c);
                    }
                }
            }
        }
        return out.toString();
    }

    /** As {@link #line(String)}, of the text {@link #cap capped} at {@code max}. */
    public static String line(String text, int max) {
        return line(cap(text, max));
    }

    /** A value as it appears in an error message. */
    public static String quote(String text) {
        return '"' + line(text, 80) + '"';
    }

    /** At most {@code max} characters, ending in "..." if cut. */
    public static String cap(String text, int max) {
        if (text.length() <= max) {
            return text;
        }
        int end = max - 3;
        return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end) + "...";
    }

    /** Returns an id or a type's name, or throws {@link IllegalArgumentException} if it cannot be one. */
    public static String checkName(String what, String name) {
        if (name.isEmpty() || name.length() > MAX_NAME || name.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(what + " must be 1 to " + MAX_NAME
                    + " characters with no control character, but was " + quote(name));
        }
        return name;
    }

    private static boolean steersTerminal(char c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    }
}
