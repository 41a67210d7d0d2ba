package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.text.Throwables;
import dev.sluice.common.internal.wire.Envelope;
import java.util.ArrayList;
import java.util.List;

/**
 * Prints a stack in the JDK's layout, short enough for a dead letter. The causes share the room, so each keeps its
 * message and its first frames.
 */
final class StackText {
    private static final int MAX_CAUSES = 40;
    private static final int MAX_SUPPRESSED = 5;
    /** Room for a section's caption and for its last line, which counts the frames left out. */
    private static final int TRIMMINGS = 40;

    private StackText() {}

    static String of(Throwable thrown) {
        List<Section> sections = sectionsOf(thrown);
        int room = Envelope.MAX_STACK - sections.size() * TRIMMINGS;
        int share = room * 2 / 3 / sections.size();
        for (Section section : sections) {
            room -= section.addHead(share);
        }
        int before;
        do {
            before = room;
            for (Section section : sections) {
                room -= section.addFrame(room);
            }
        } while (room < before);
        StringBuilder text = new StringBuilder();
        sections.forEach(section -> section.appendTo(text));
        return text.toString();
    }

    private static List<Section> sectionsOf(Throwable thrown) {
        List<Throwable> chain = new ArrayList<>(Throwables.chain(thrown));
        if (chain.size() > MAX_CAUSES) {
            chain.subList(MAX_CAUSES / 2, chain.size() - MAX_CAUSES / 2).clear();
        }
        List<Section> sections = new ArrayList<>();
        List<StackTraceElement> enclosing = List.of();
        int suppressed = 0;
        for (Throwable cause : chain) {
            Section section = new Section("", sections.isEmpty() ? "" : "Caused by: ", cause, enclosing);
            sections.add(section);
            enclosing = section.frames;
            for (Throwable other : cause.getSuppressed()) {
                if (suppressed++ < MAX_SUPPRESSED) {
                    sections.add(new Section("\t", "Suppressed: ", other, enclosing));
                }
            }
        }
        return sections;
    }

    /** One throwable's lines. Each method that adds some returns how many characters it took. */
    private static final class Section {
        private final String indent;
        private final Throwable thrown;
        private final List<StackTraceElement> frames;
        private final StringBuilder lines;
        /** How many frames it does not share with the throwable that encloses it. */
        private final int own;

        private int shown;

        Section(String indent, String caption, Throwable thrown, List<StackTraceElement> enclosing) {
            this.indent = indent;
            this.thrown = thrown;
            frames = Throwables.frames(thrown);
            lines = new StringBuilder(indent).append(caption);
            int mine = frames.size();
            int theirs = enclosing.size();
            while (mine > 0 && theirs > 0 && frames.get(mine - 1).equals(enclosing.get(theirs - 1))) {
                mine--;
                theirs--;
            }
            own = mine;
        }

        int addHead(int room) {
            String head = Text.cap(Throwables.text(thrown), room);
            lines.append(head).append('\n');
            return head.length();
        }

        int addFrame(int room) {
            String line = shown < own ? indent + "\tat " + frames.get(shown) + "\n" : "";
            if (line.isEmpty() || line.length() > room) {
                return 0;
            }
            lines.append(line);
            shown++;
            return line.length();
        }

        void appendTo(StringBuilder text) {
            text.append(lines);
            if (shown < frames.size()) {
                text.append(indent)
                        .append("\t... ")
                        .append(frames.size() - shown)
                        .append(" more\n");
            }
        }
    }
}
