package dev.sluice.cli.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.admin.Cancellation;
import dev.sluice.cli.shell.Output;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.text.Payloads;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.util.RawValue;

/** A task's status as JSON and as text. */
public final class TaskView {
    private TaskView() {}

    public static Map<String, @Nullable Object> row(TaskStatus status) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        row.put("id", status.id());
        row.put("state", status.state().label());
        row.put("attempt", status.attempt());
        row.put("redrives", status.redrives());
        row.put("sent", status.sent().toString());
        row.put("updated", status.at().toString());
        row.put("progress", status.progress());
        row.put("reason", status.reason() == null ? null : status.reason().label());
        row.put("message", status.message());
        row.put("result", status.result() == null ? null : asJson(status.result()));
        return row;
    }

    public static Map<String, @Nullable Object> row(String id, Cancellation outcome) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        row.put("id", id);
        row.put("ordered", outcome.ordered());
        row.put(
                "state",
                outcome.status() == null ? null : outcome.status().state().label());
        return row;
    }

    static void print(TaskStatus status, Output out) {
        Map<String, @Nullable Object> row = row(status);
        row.remove("redrives", 0);
        row.put("progress", status.progress() == null ? null : Math.round(100 * status.progress()) + "%");
        row.put("result", status.result());
        row.forEach((name, value) -> {
            if (value != null) {
                out.line(String.format("%-9s %s", name, value));
            }
        });
    }

    /** Copied as text, so numbers keep every digit. What another program left there is shown as a string. */
    private static Object asJson(String result) {
        return Payloads.jsonLine(result.getBytes(UTF_8))
                .<Object>map(RawValue::new)
                .orElse(result);
    }
}
