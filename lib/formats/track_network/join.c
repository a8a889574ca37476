// Joining a network's ends by where they lie, and reporting what looks wrong with it.
#include "base/number.h"
#include "formats/track_network/network.h"

enum { MOST_TRIED = 64 }; // free ends tried in one cell, which bounds a search however dense they are
#define NEAR_MISS_M 0.5
#define CELL_M (2 * NEAR_MISS_M)
#define LONGEST_M 500.0
#define SAME_GAUGE_M 0.001

// ---- Free ends, in a grid of cubes

typedef struct end_grid {
    const sb_network *network;
    sb_map cells;      // to their places in `heads`
    uint32_t *heads;   // for each cell, its first end
    uint32_t *further; // for each end, the next in its cell
} end_grid;

static sb_network_end_role role_of(const sb_network *network, uint32_t end) {
    return network->pieces.at[end / 2].roles[end & 1];
}

static bool is_free(const sb_network *network, uint32_t end) {
    return *sb_network_next(network, end) == SB_NONE && role_of(network, end) != SB_END_INNER;
}

// Adding zero turns -0 into 0, so that equal cells have equal bytes.
static sb_vec3 cell_of(sb_vec3 point) {
    return (sb_vec3){floor(point.x / CELL_M + 0.25) + 0.0, floor(point.y / CELL_M + 0.25) + 0.0,
                     floor(point.z / CELL_M + 0.25) + 0.0};
}

static end_grid grid_of_free_ends(sb_arena *arena, const sb_network *network) {
    uint32_t ends = 2 * network->data.segments.count;
    end_grid grid = {.network = network,
                     .cells = {.arena = arena},
                     .heads = SB_NEW(arena, uint32_t, ends),
                     .further = SB_NEW(arena, uint32_t, ends)};
    for (uint32_t end = 0; end < ends; end++) {
        if (!is_free(network, end))
            continue;
        sb_vec3 cell = cell_of(sb_network_end(network, end));
        uint32_t *slot = sb_map_slot(&grid.cells, SB_KEY(cell));
        grid.further[end] = *slot == SB_NONE ? SB_NONE : grid.heads[*slot];
        *slot = *slot == SB_NONE ? end : *slot;
        grid.heads[*slot] = end;
    }
    return grid;
}

typedef struct search {
    uint32_t end;
    bool must_meet;
    uint32_t best;
    double best_m;
} search;

// Ends that have been joined since the grid was made are unlinked on the way.
static void search_cell(end_grid *grid, sb_vec3 cell, search *s) {
    uint32_t slot = sb_map_get(&grid->cells, SB_KEY(cell));
    if (slot == SB_NONE)
        return;
    sb_vec3 here = sb_network_end(grid->network, s->end);
    uint32_t *link = &grid->heads[slot];
    for (int tried = 0; *link != SB_NONE && tried < MOST_TRIED;) {
        if (!is_free(grid->network, *link)) {
            *link = grid->further[*link];
            continue;
        }
        sb_vec3 there = sb_network_end(grid->network, *link);
        double gap_m = sb_length(sb_sub(there, here));
        if (*link / 2 != s->end / 2 && gap_m < s->best_m && (!s->must_meet || sb_traffic_ends_meet(here, there)))
            *s = (search){.end = s->end, .must_meet = s->must_meet, .best = *link, .best_m = gap_m};
        link = &grid->further[*link];
        tried++;
    }
}

// The nearest free end of another segment that this one meets, or else that it nearly does; or SB_NONE.
static search nearest_free(end_grid *grid, uint32_t end, bool must_meet) {
    double reach_m = must_meet ? 2 * SB_TRAFFIC_JOIN_TOLERANCE_M : NEAR_MISS_M;
    search s = {.end = end, .must_meet = must_meet, .best = SB_NONE, .best_m = reach_m};
    sb_vec3 here = sb_network_end(grid->network, end), reach = {reach_m, reach_m, reach_m};
    sb_vec3 low = cell_of(sb_sub(here, reach)), high = cell_of(sb_add(here, reach));
    for (int x = 0; x <= (high.x > low.x); x++)
        for (int y = 0; y <= (high.y > low.y); y++)
            for (int z = 0; z <= (high.z > low.z); z++)
                search_cell(grid, (sb_vec3){low.x + x, low.y + y, low.z + z}, &s);
    return s;
}

void sb_network_join(sb_network *network) {
    sb_arena *scratch = sb_arena_child(network->arena);
    end_grid grid = grid_of_free_ends(scratch, network);
    for (uint32_t i = 2 * network->data.segments.count; i--;) {
        uint32_t end = i ^ 1;
        if (role_of(network, end) != SB_END_SEEKS || !is_free(network, end))
            continue;
        uint32_t other = *sb_network_next(network, end) = nearest_free(&grid, end, true).best;
        if (other != SB_NONE)
            *sb_network_next(network, other) = end;
    }
    SB_EACH (const sb_traffic_switch, fork, network->data.switches)
        SB_EACH (const uint32_t, way, fork->ways)
            *sb_network_next(network, *way) = *sb_network_next(network, fork->ways.at[0]);
    sb_arena_free(scratch);
}

// ---- The survey

static const char *metres(sb_arena *arena, double value) {
    return sb_copy(arena, sb_number_digits(round(value * 1000) / 1000 + 0.0, 9).at);
}

static void report_free_end(end_grid *grid, sb_arena *arena, uint32_t end) {
    const sb_network *network = grid->network;
    const sb_network_piece *piece = &network->pieces.at[end / 2];
    sb_note(network->importer->diags, SB_DIAG_FREE_END, piece->where, "the %s end of %s joins nothing",
            end & 1 ? "second" : "first", piece->name);
    search near = nearest_free(grid, end, false);
    if (near.best == SB_NONE || near.best > end)
        return;
    const sb_network_piece *other = &network->pieces.at[near.best / 2];
    bool both_wait = role_of(network, end) == SB_END_WAITS && role_of(network, near.best) == SB_END_WAITS;
    sb_warn(network->importer->diags, SB_DIAG_NEAR_MISS, piece->where, "%s ends %s m from %s, of line %u, %s",
            piece->name, metres(arena, near.best_m), other->name, other->where.line,
            both_wait ? "but two switches join only through a plain track" : "and does not join it");
}

static void check_joint(const sb_network *network, sb_arena *arena, uint32_t end, uint32_t next) {
    const sb_traffic_segment *a = &network->data.segments.at[end / 2], *b = &network->data.segments.at[next / 2];
    const sb_network_piece *piece = &network->pieces.at[end / 2], *other = &network->pieces.at[next / 2];
    double change_m = fabs(a->width_m - b->width_m);
    bool derails = change_m > SB_TRAFFIC_GAUGE_TOLERANCE * fmin(a->width_m, b->width_m);
    if (a->carries != b->carries)
        sb_warn(network->importer->diags, SB_DIAG_GAUGE_CHANGE, piece->where,
                "%s joins %s, of line %u, which carries other vehicles", piece->name, other->name, other->where.line);
    else if (a->carries == SB_TRAFFIC_CARRIES_TRAINS && change_m > SAME_GAUGE_M)
        (derails ? sb_warn : sb_note)(network->importer->diags, SB_DIAG_GAUGE_CHANGE, piece->where,
                                      "%s has a gauge of %s m, and joins %s, of line %u, with one of %s m", piece->name,
                                      metres(arena, a->width_m), other->name, other->where.line,
                                      metres(arena, b->width_m));
}

static void check_ways(const sb_network *network) {
    SB_EACH (const sb_traffic_switch, fork, network->data.switches)
        for (uint32_t i = 0; i < fork->ways.count; i++)
            if (*sb_network_next(network, fork->ways.at[i] ^ 1) == SB_NONE)
                sb_note(network->importer->diags, SB_DIAG_DEAD_WAY, network->pieces.at[fork->ways.at[i] / 2].where,
                        "way %u of '%s' leads nowhere", i + 1, network->builder->asset.signals.at[fork->input].name);
}

void sb_network_survey(sb_network *network) {
    sb_arena *scratch = sb_arena_child(network->arena);
    end_grid grid = grid_of_free_ends(scratch, network);
    uint32_t free_ends = 0;
    double total_m = 0;
    for (uint32_t i = 0; i < network->data.segments.count; i++) {
        const sb_traffic_segment *segment = &network->data.segments.at[i];
        const sb_network_piece *piece = &network->pieces.at[i];
        total_m += segment->course.length_m;
        if (segment->course.length_m > LONGEST_M)
            sb_note(network->importer->diags, SB_DIAG_LONG_SEGMENT, piece->where, "%s is %s m long, which is over 500",
                    piece->name, metres(scratch, segment->course.length_m));
        for (uint32_t end = 2 * i; end < 2 * i + 2; end++) {
            free_ends += is_free(network, end);
            if (is_free(network, end))
                report_free_end(&grid, scratch, end);
            else if (segment->next[end & 1] < end)
                check_joint(network, scratch, end, segment->next[end & 1]);
        }
    }
    check_ways(network);
    sb_builder *builder = network->builder;
    sb_metadata_add(builder->arena, &builder->asset.metadata, "tracks.metres", metres(scratch, total_m));
    sb_metadata_add(builder->arena, &builder->asset.metadata, "tracks.free_ends", sb_number_text(free_ends).at);
    sb_arena_free(scratch);
}
