package dev.sluice.admin.internal.doctor;

import dev.sluice.admin.Finding;
import dev.sluice.admin.Finding.Level;
import java.util.ArrayList;
import java.util.List;

/** Gathers the findings of one check. */
final class Check {
    private final String name;
    private final List<Finding> problems = new ArrayList<>();

    Check(String name) {
        this.name = name;
    }

    void warn(String message, String fix) {
        problems.add(new Finding(name, Level.WARN, message, fix));
    }

    void fail(String message, String fix) {
        problems.add(new Finding(name, Level.FAIL, message, fix));
    }

    /** The problems, or with none the good news. */
    List<Finding> orElse(String allWell) {
        return problems.isEmpty() ? List.of(new Finding(name, Level.OK, allWell, null)) : problems;
    }

    List<Finding> problems() {
        return problems;
    }
}
