package dev.sluice.bench;

import dev.sluice.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;

/** The command behind {@code bench/run}. Exit status: 0 done, 1 a run failed, 2 wrong usage. */
public final class Bench {
    private Bench() {}

    public static void main(String[] args) throws Exception {
        Options options = new Options();
        CommandLine command = new CommandLine(options);
        try {
            command.parseArgs(args);
            options.check();
        } catch (CommandLine.ParameterException | IllegalArgumentException e) {
            System.err.println("bench: " + e.getMessage());
            System.exit(2);
        }
        if (options.help) {
            command.usage(System.out);
            return;
        }
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
        System.exit(run(options).stream().anyMatch(Row::failed) ? 1 : 0);
    }

    private static List<Row> run(Options options) throws Exception {
        List<Row> all = new ArrayList<>();
        try (BrokerProcess broker = new BrokerProcess();
                Stage stage = new Stage(broker.connection(), options.headers)) {
            for (Workload workload : options.workloads()) {
                List<Row> rows = new Contest(options, broker, stage, workload).run();
                if (options.json) {
                    rows.forEach(row -> System.out.println(row.toJson()));
                }
                all.addAll(rows);
            }
        } finally {
            // Last, so that progress on a terminal does not break the table up.
            if (!options.json) {
                System.out.println(Row.heading());
                all.forEach(row -> System.out.println(row.toText()));
            }
        }
        return all;
    }
}
