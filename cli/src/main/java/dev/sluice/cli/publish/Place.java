package dev.sluice.cli.publish;

/**
 * Where a task is in the input.
 *
 * @param line on which it starts, from 1
 * @param index how many tasks start on that line before it
 */
record Place(long line, long index) {
    static final Place FIRST = new Place(1, 0);

    /** The place of the first task from here on, given that it starts on this line. */
    Place on(long startLine) {
        return startLine == line ? this : new Place(startLine, 0);
    }

    Place next() {
        return new Place(line, index + 1);
    }

    Place nextLine() {
        return new Place(line + 1, 0);
    }

    boolean isBefore(Place other) {
        return line < other.line || (line == other.line && index < other.index);
    }

    /** The options that start publishing here. */
    String options() {
        return "--from-line " + line + (index == 0 ? "" : " --skip " + index);
    }

    /** Says that Kafka has every task before this place. */
    String allBefore() {
        if (index > 0) {
            return "all is stored up to task " + index + " of line " + line;
        }
        return line == 1 ? "line 1 is not stored yet" : "all is stored up to line " + (line - 1);
    }
}
