#include "formats/formation/facts.h"

#include "base/number.h"
#include "builder/scene_build.h"

#include <stddef.h>

#define KEY "vehicle" // its value is like `length=16 mass=40000`

static const struct {
    const char *name;
    size_t offset;
    double min, max;
} fields[] = {
    {"length", offsetof(sb_vehicle_facts, length_m), 0, 1e4},
    {"width", offsetof(sb_vehicle_facts, width_m), 0, 1e4},
    {"height", offsetof(sb_vehicle_facts, height_m), 0, 1e4},
    {"least_gap", offsetof(sb_vehicle_facts, least_gap_m), -1e4, 1e4},
    {"most_gap", offsetof(sb_vehicle_facts, most_gap_m), -1e4, 1e4},
    {"front_axle", offsetof(sb_vehicle_facts, front_axle_m), -1e4, 1e4},
    {"rear_axle", offsetof(sb_vehicle_facts, rear_axle_m), -1e4, 1e4},
    {"wheelbase", offsetof(sb_vehicle_facts, wheelbase_m), 0, 1e4},
    {"gauge", offsetof(sb_vehicle_facts, gauge_m), 0, 1e4},
    {"mass", offsetof(sb_vehicle_facts, mass_kg), 0, 1e9},
    {"motors", offsetof(sb_vehicle_facts, has_motors), 0, 1},
    {"loading_sway", offsetof(sb_vehicle_facts, sways_when_loading), 0, 1},
    {"seen_from_cab", offsetof(sb_vehicle_facts, is_seen_from_cab), 0, 1},
};

void sb_vehicle_facts_store(sb_arena *arena, sb_metadata *metadata, const sb_vehicle_facts *facts) {
    sb_writer text = {.arena = arena};
    for (size_t i = 0; i < SB_COUNT(fields); i++) {
        double value = *(const double *)((const char *)facts + fields[i].offset);
        if (value != 0)
            sb_print(&text, "%s%s=%s", text.bytes.count ? " " : "", fields[i].name, sb_number_digits(value, 9).at);
    }
    sb_metadata_add(arena, metadata, KEY, sb_writer_text(&text));
}

bool sb_vehicle_facts_load(const sb_metadata *metadata, sb_vehicle_facts *facts) {
    const char *text = sb_metadata_get(metadata, KEY);
    for (sb_str rest = sb_str_of(text ? text : ""), name, item; rest.size;) {
        sb_str_cut(&rest, ' ', &item);
        sb_str_cut(&item, '=', &name);
        double value = 0;
        for (size_t i = 0; i < SB_COUNT(fields); i++)
            if (sb_str_is_nocase(name, fields[i].name) && sb_number_parse(item, &value))
                *(double *)((char *)facts + fields[i].offset) = sb_clamp(value, fields[i].min, fields[i].max);
    }
    return text != NULL;
}
