// Track circuits. The way is divided wherever a rule's zone begins or ends. Each part is an isolated section, with a
// memory cell that says whether it is occupied; and when that changes, the rules that reach over it are asked again.
#include "formats/maszyna/scenery_write/writer.h"

// A rule waits until the cells are up to date, and until a train's front has passed the signal that it turns to danger.
#define RULE_DELAY "0.5"

typedef struct circuit {
    uint32_t first_step;
    sb_indices rules;
} circuit;

typedef SB_ARRAY(circuit) circuits;

uint32_t sb_mz_step_from(const sb_mz_world *world, double position_m) {
    const sb_way *way = &world->railway->way;
    uint32_t step = sb_way_step_at(way, position_m);
    return step + (way->at[step].from_m < position_m - SB_TRAFFIC_JOIN_TOLERANCE_M);
}

static circuits divide_way(sb_mz_world *w) {
    uint32_t count = w->railway->way.count;
    int64_t *change = SB_NEW(w->arena, int64_t, count + 1), zones = 0; // in the number of zones that reach over a step
    bool *is_border = SB_NEW(w->arena, bool, count + 1);
    SB_EACH (const sb_mz_rule, rule, w->rules) {
        SB_EACH (const sb_mz_zone, zone, rule->zones) {
            change[zone->first_step]++;
            change[zone->end_step]--;
            is_border[zone->first_step] = is_border[zone->end_step] = true;
        }
    }
    circuits all = {0};
    for (uint32_t i = 0; i < count; i++) {
        zones += change[i];
        if (zones && is_border[i])
            SB_PUSH(w->arena, &all, (circuit){.first_step = i});
        w->steps[i].circuit = zones ? all.count - 1 : SB_NONE;
    }
    return all;
}

// Writes the zone's cells as an event's targets, and lets its circuits know of the rule.
static void put_cells(sb_mz_world *w, const circuits *all, const sb_mz_zone *zone, uint32_t rule) {
    uint32_t first = w->steps[zone->first_step].circuit;
    for (uint32_t i = first; i < all->count && i <= w->steps[zone->end_step - 1].circuit; i++) {
        sb_print(&w->logic, "%scircuit%u_state", i == first ? "" : "|", i + 1);
        sb_indices *rules = &all->at[i].rules;
        if (!rules->count || SB_LAST(*rules) != rule)
            SB_PUSH(w->arena, rules, rule);
    }
}

static void put_rule(sb_mz_world *w, const circuits *all, uint32_t index) {
    const sb_mz_rule *rule = &w->rules.at[index];
    sb_print(&w->logic, "event %s_onstart multiple " RULE_DELAY " none %s_check1 endevent\r\n", rule->name, rule->name);
    for (uint32_t i = 0; i < rule->zones.count; i++) {
        sb_print(&w->logic, "event %s_check%u multiple %s ", rule->name, i + 1, i ? "0" : RULE_DELAY);
        put_cells(w, all, &rule->zones.at[i], index);
        if (i + 1 < rule->zones.count)
            sb_print(&w->logic, " %s_check%u", rule->name, i + 2);
        else
            sb_print(&w->logic, " %s", rule->otherwise);
        sb_print(&w->logic, " else %s condition memcompare * 0 * endevent\r\n", rule->zones.at[i].event);
    }
}

static void put_circuit(sb_mz_world *w, const circuit *own, uint32_t number) {
    static const char *const states[] = {"free", "busy"};
    sb_writer *out = &w->logic;
    sb_print(out, "node -1 0 circuit%u_state memcell", number);
    sb_mz_put_point(w, out, sb_way_point(w->railway, w->railway->way.at[own->first_step].from_m).position);
    sb_put_text(out, " Occupied 0 0 none endmemcell\r\n");
    for (size_t i = 0; i < SB_COUNT(states); i++) {
        sb_print(out, "event circuit%u_%s updatevalues 0 circuit%u_state * %u * endevent\r\n", number, states[i],
                 number, (unsigned)i);
        sb_print(out, "event circuit%u:%s multiple 0 none circuit%u_%s", number, states[i], number, states[i]);
        SB_EACH (const uint32_t, rule, own->rules)
            sb_print(out, " %s_check1", w->rules.at[*rule].name);
        sb_put_text(out, " endevent\r\n");
    }
}

void sb_mz_write_rules(sb_mz_world *world) {
    circuits all = divide_way(world);
    for (uint32_t i = 0; i < world->rules.count; i++)
        put_rule(world, &all, i);
    for (uint32_t i = 0; i < all.count; i++)
        put_circuit(world, &all.at[i], i + 1);
}
