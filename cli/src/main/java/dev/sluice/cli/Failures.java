package dev.sluice.cli;

import dev.sluice.cli.shell.Output;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.BadSettingException;
import dev.sluice.common.NameTakenException;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.text.Text;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into one line on stderr and an exit status. */
record Failures(Terminal terminal)
        implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {

    @Override
    public int handleParseException(ParameterException error, String[] args) {
        String advice = "see \"" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help\"";
        if (error instanceof UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()) {
            advice = "try " + String.join(" or ", unmatched.getSuggestions()) + ", or " + advice;
        }
        say(String.valueOf(error.getMessage()).replaceFirst("^Error: ", "") + "; " + advice);
        return ExitCode.USAGE;
    }

    @Override
    public int handleExecutionException(Exception error, CommandLine command, ParseResult parsed) {
        return report(error);
    }

    int report(Throwable error) {
        if ((error instanceof CompletionException || error instanceof ExecutionException) && error.getCause() != null) {
            return report(error.getCause());
        }
        if (error instanceof Output.ReaderLeft) {
            return ExitCode.OK;
        }
        boolean usage = error instanceof IllegalArgumentException
                || error instanceof BadSettingException
                || error instanceof NameTakenException;
        say(
                usage || error instanceof SluiceException
                        ? String.valueOf(error.getMessage())
                        : KafkaErrors.describe(error));
        if (Logging.isDebug(terminal)) {
            error.printStackTrace(terminal.err());
        }
        return usage ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }

    private void say(String message) {
        terminal.note("sluice: " + Text.cap(message, 4000));
    }
}
