package dev.sluice.spring;

import dev.sluice.common.SluiceException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows Sluice's one line in place of a stack trace when the application cannot start. */
final class StartupFailures extends AbstractFailureAnalyzer<SluiceException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, SluiceException cause) {
        return new FailureAnalysis(cause.getMessage(), null, cause);
    }
}
