package dev.sluice.cli.status;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.PartitionStatus;
import dev.sluice.admin.Throughput;
import dev.sluice.cli.shell.Output;
import dev.sluice.cli.shell.Table;
import dev.sluice.common.text.Durations;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Prints statuses, and with {@code trends} their throughput. */
record StatusView(Output out, @Nullable Trends trends) {

    void fleets(List<FleetStatus> statuses) {
        List<String> headings = new ArrayList<>(
                List.of("QUEUE", "GROUP", "READY", "RUNNING", "RETRYING", "DELAYED", "DEAD", "OLDEST", "WORKERS"));
        if (trends != null) {
            Collections.addAll(headings, "IN/S", "OUT/S", "DRAINS IN");
        }
        Table table = new Table(headings.toArray(String[]::new));
        for (FleetStatus status : statuses) {
            Optional<Throughput> rates = ratesOf(status);
            // The table takes as many cells as it has headings.
            table.row(
                    status.fleet().queue(),
                    status.fleet().group(),
                    status.ready(),
                    status.running(),
                    status.retrying(),
                    status.delayed(),
                    status.dead(),
                    text(status.oldestReadyAge().orElse(null)),
                    status.workers(),
                    rates.map(r -> rounded(r.inPerSecond())).orElse(null),
                    rates.map(r -> rounded(r.outPerSecond())).orElse(null),
                    rates.map(r -> status.backlog() == 0 ? "drained" : text(r.timeToDrain()))
                            .orElse(null));
        }
        table.print(out);
    }

    void partitions(FleetStatus status, boolean titled) {
        out.line("");
        if (titled) {
            out.line("Group " + status.fleet().group());
        }
        Table table = new Table("PARTITION", "READY", "RUNNING", "RETRYING", "OLDEST", "COMMITTED", "END", "OWNER");
        for (PartitionStatus p : status.partitions()) {
            String oldest = text(p.oldestReadyAge());
            table.row(p.partition(), p.ready(), p.running(), p.retrying(), oldest, p.committed(), p.end(), p.owner());
        }
        table.print(out);
    }

    void json(FleetStatus status) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        row.put("queue", status.fleet().queue());
        row.put("group", status.fleet().group());
        row.put("at", status.at().toString());
        row.put("ready", status.ready());
        row.put("running", status.running());
        row.put("retrying", status.retrying());
        row.put("delayed", status.delayed());
        row.put("dead", status.dead());
        row.put("oldestReadyAgeSeconds", seconds(status.oldestReadyAge().orElse(null)));
        row.put("workers", status.workers());
        if (trends != null) {
            Optional<Throughput> rates = ratesOf(status);
            row.put("inPerSecond", rates.map(r -> rounded(r.inPerSecond())).orElse(null));
            row.put("outPerSecond", rates.map(r -> rounded(r.outPerSecond())).orElse(null));
            row.put("secondsToDrain", seconds(rates.map(Throughput::timeToDrain).orElse(null)));
        }
        row.put("partitions", status.partitions().stream().map(PartitionRow::of).toList());
        out.json(row);
    }

    record PartitionRow(
            int partition,
            @Nullable String owner,
            long ready,
            long running,
            long retrying,
            @Nullable BigDecimal oldestReadyAgeSeconds,
            long committed,
            long end) {

        static PartitionRow of(PartitionStatus p) {
            BigDecimal age = seconds(p.oldestReadyAge());
            return new PartitionRow(
                    p.partition(), p.owner(), p.ready(), p.running(), p.retrying(), age, p.committed(), p.end());
        }
    }

    private Optional<Throughput> ratesOf(FleetStatus status) {
        return trends == null ? Optional.empty() : trends.of(status);
    }

    private static BigDecimal rounded(double rate) {
        return BigDecimal.valueOf(rate).setScale(1, RoundingMode.HALF_UP);
    }

    private static @Nullable BigDecimal seconds(@Nullable Duration duration) {
        return duration == null ? null : BigDecimal.valueOf(duration.toMillis(), 3);
    }

    private static @Nullable String text(@Nullable Duration duration) {
        return duration == null ? null : Durations.format(duration);
    }
}
