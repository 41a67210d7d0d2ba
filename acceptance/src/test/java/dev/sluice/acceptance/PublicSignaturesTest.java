package dev.sluice.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublicSignaturesTest {
    @ParameterizedTest
    @ValueSource(strings = {"dev.sluice.common", "dev.sluice.admin"})
    void noInternalTypeAppearsInThePublicApi(String api) {
        List<JavaClass> types = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages(api).stream()
                        .filter(type -> type.getPackageName().equals(api) && isVisible(type.getModifiers()))
                        .toList();

        assertThat(types).isNotEmpty().allSatisfy(type -> {
            assertThat(internal(Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
                            .flatMap(parent -> parent.getAllInvolvedRawTypes().stream())))
                    .as(type.getName())
                    .isEmpty();
            for (JavaMember member : type.getMembers()) {
                if (isVisible(member.getModifiers())) {
                    assertThat(internal(member.getAllInvolvedRawTypes().stream()))
                            .as(member.getFullName())
                            .isEmpty();
                }
            }
        });
    }

    private static boolean isVisible(Set<JavaModifier> modifiers) {
        return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
    }

    private static List<String> internal(Stream<JavaClass> types) {
        return types.map(JavaType::getName)
                .filter(name -> name.matches("dev\\.sluice\\..*\\binternal\\..*"))
                .toList();
    }
}
