package dev.sluice.bench.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bench.workload.Variant;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class PlanTest {
    @Test
    void aPlanWrittenByHandNeedsNoVariantOrWeighing() {
        Plan plan = JsonMapper.shared().readValue("""
                {"system":"sluice","tasks":9,"rounds":0,"capSeconds":5,"brokerPid":1,
                 "setup":{"workload":"no-op","bootstrapServers":"b","topic":"t","group":"g"}}""", Plan.class);

        assertThat(plan.setup().variant()).isEqualTo(Variant.PLAIN);
        assertThat(plan.weighed()).isFalse();
    }
}
