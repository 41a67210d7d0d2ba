package dev.sluice.bench.trial;

import dev.sluice.bench.systems.Contender;
import dev.sluice.bench.systems.Setup;

/**
 * One run of one system, as its JVM is told it.
 *
 * @param rounds of computing that take a millisecond
 * @param capSeconds after which a system with much still to do is measured on what it has done
 */
public record Plan(Contender system, Setup setup, int tasks, int rounds, int capSeconds, long brokerPid) {}
