package dev.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bench.chart.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "bench/run chart",
        description = "Reads the rows of bench/run --json, draws them as a chart and prints them as a Markdown table.")
public final class Chart implements Callable<Boolean> {
    @Parameters(paramLabel = "FILE", description = "Where to write the SVG.")
    private Path file;

    private Chart() {}

    public static void main(String[] args) throws Exception {
        Launcher.launch(new Chart(), args);
    }

    @Override
    public Boolean call() throws IOException {
        Report report =
                new Report(new String(System.in.readAllBytes(), UTF_8).lines().toList());
        try {
            Files.writeString(file, report.svg());
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot write the chart: " + e, e);
        }
        System.out.print(report.markdown());
        return true;
    }
}
