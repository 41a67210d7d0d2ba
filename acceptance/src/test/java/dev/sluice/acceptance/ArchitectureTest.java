package dev.sluice.acceptance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String CORE = "dev.sluice.consumer.internal.schedule";
    private static final JavaClasses SLUICE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.sluice");

    @Test
    void modulesDependInOneDirection() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("common")
                .definedBy("dev.sluice.common..")
                .layer("producer")
                .definedBy("dev.sluice.producer..")
                .layer("consumer")
                .definedBy("dev.sluice.consumer..")
                .layer("admin")
                .definedBy("dev.sluice.admin..")
                .layer("testkit")
                .definedBy("dev.sluice.testkit..")
                .layer("cli")
                .definedBy("dev.sluice.cli..")
                .whereLayer("common")
                .mayNotAccessAnyLayer()
                .whereLayer("producer")
                .mayOnlyAccessLayers("common")
                .whereLayer("consumer")
                .mayOnlyAccessLayers("common")
                .whereLayer("admin")
                .mayOnlyAccessLayers("common")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .check(SLUICE);
    }

    @Test
    void theCoreKnowsOnlyCollectionsAndCheckpoints() {
        classes()
                .that()
                .resideInAPackage(CORE)
                .should()
                .onlyDependOnClassesThat()
                .haveNameMatching(
                        "(dev\\.sluice\\.(consumer\\.internal\\.schedule\\..*|common\\.(internal\\.checkpoint\\.Checkpoint(\\$.*)?|PauseReason))"
                                + "|java\\.(lang|util|util\\.function|util\\.stream)\\.[A-Z].*|org\\.jspecify\\..*|\\[.*)")
                .check(SLUICE);
    }

    @Test
    void theCoreHasNoThreadClockOrChance() {
        noClasses()
                .that()
                .resideInAPackage(CORE)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(lang\\.(Thread|System|Runtime).*(?<!Exception)|util\\.(Random|Timer|Date|UUID))")
                .check(SLUICE);
    }

    @Test
    void theLibrariesBringNoBrokerServerOrCommandLine() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.sluice.common..", "dev.sluice.producer..", "dev.sluice.consumer..", "dev.sluice.admin..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("kafka..", "picocli..", "io.javalin..", "com.sun.net..", "org.slf4j.simple..")
                .check(SLUICE);
    }

    @Test
    void noStaticFieldCanBeReassigned() {
        fields().that().areStatic().should().beFinal().check(SLUICE);
    }
}
