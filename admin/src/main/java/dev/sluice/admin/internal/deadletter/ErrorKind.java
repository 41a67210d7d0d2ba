package dev.sluice.admin.internal.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.admin.DeadLetter;
import dev.sluice.common.internal.text.ErrorText;
import dev.sluice.common.internal.text.Text;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the dead letters of one error group have in common. */
public record ErrorKind(@Nullable String type, @Nullable String reason, String pattern) {
    private static final int MAX_NAME = 256;
    private static final char VARIES = '#';

    public static ErrorKind of(DeadLetter letter) {
        byte[] key = letter.key();
        String keyText = key == null || key.length > MAX_NAME ? "" : new String(key, UTF_8);
        return new ErrorKind(
                capped(letter.type()),
                capped(letter.reasonLabel()),
                patternOf(ErrorText.cut(letter.error(), ErrorText.MAX), letter.id(), keyText));
    }

    public String id() {
        String digest = UUID.nameUUIDFromBytes((type + '\n' + reason + '\n' + pattern).getBytes(UTF_8))
                .toString();
        return digest.substring(digest.length() - 10);
    }

    /** The error on one line, with one mark for each word, or list of words, that is likely to vary by task. */
    static String patternOf(String error, String id, String key) {
        StringBuilder pattern = new StringBuilder(error.length());
        int lastMark = -1;
        int at = 0;
        while (at < error.length()) {
            int end = endOfWord(error, at);
            if (end == at) {
                appendSeparator(pattern, error.charAt(at++));
                continue;
            }
            String word = error.substring(at, end);
            at = end;
            if (!word.equals(id) && !word.equals(key) && !looksLikeId(word)) {
                pattern.append(word);
            } else if (lastMark >= 0 && onlyJoiners(pattern, lastMark + 1)) {
                pattern.setLength(lastMark + 1);
            } else {
                lastMark = pattern.length();
                pattern.append(VARIES);
            }
        }
        return pattern.toString().strip();
    }

    /** A word keeps its inner punctuation, so that an address, a UUID, a file name or a decimal is one word. */
    private static int endOfWord(String text, int from) {
        int end = from;
        for (int i = from; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isWordPart(c) || c == '-' || c == '_') {
                end = i + 1;
            } else if (end == from || (c != '.' && c != '@' && c != '+')) {
                break;
            }
        }
        return end;
    }

    /** Scripts with no spaces between words are left out, or one number would hide a whole sentence. */
    private static boolean isWordPart(char c) {
        return Character.isDigit(c) || Character.isLowerCase(c) || Character.isUpperCase(c);
    }

    private static boolean looksLikeId(String word) {
        if (word.endsWith("Exception") || word.endsWith("Error")) {
            return false;
        }
        int hex = 0;
        int lower = 0;
        int upper = 0;
        for (int i = 0; i < word.length(); i++) {
            char c = word.charAt(i);
            if (Character.isDigit(c) || c == '@') {
                return true;
            }
            hex += (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F') ? 1 : 0;
            lower += Character.isLowerCase(c) ? 1 : 0;
            upper += Character.isUpperCase(c) ? 1 : 0;
        }
        // A random id can have no digit by chance. It is then all hex, or has more capitals than camel case does.
        return (word.length() >= 6 && hex == word.length())
                || (word.length() >= 10 && lower > 0 && upper * 4 > word.length());
    }

    private static void appendSeparator(StringBuilder pattern, char c) {
        if (!Character.isWhitespace(c)) {
            pattern.append(c);
        } else if (!pattern.isEmpty() && pattern.charAt(pattern.length() - 1) != ' ') {
            pattern.append(' ');
        }
    }

    private static boolean onlyJoiners(StringBuilder pattern, int from) {
        for (int i = from; i < pattern.length(); i++) {
            if (" ,:/".indexOf(pattern.charAt(i)) < 0) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable String capped(@Nullable String name) {
        return name == null ? null : Text.cap(name, MAX_NAME);
    }
}
