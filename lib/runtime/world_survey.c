// Which pieces a camera needs, and which it can spare.
#include "private/world.h"

#include <stdlib.h>

static void need(sb_world *world, uint32_t number, double distance_m) {
    sb_piece_state *state = &world->pieces[number];
    if (state->needed_in == world->surveys) {
        state->distance_m = SB_MIN(state->distance_m, distance_m);
        return;
    }
    state->needed_in = world->surveys;
    state->distance_m = distance_m;
    if (!state->loaded)
        world->missing.at[world->missing.count++].number = number;
}

static void need_all(sb_world *world, const sb_indices *numbers, double distance_m) {
    SB_EACH (const uint32_t, number, *numbers)
        need(world, *number, distance_m);
}

// A background holds from its position to the next one's.
static void need_backgrounds(sb_world *world, double margin_m) {
    const sb_line *line = &sb_model_asset(world->model)->line;
    bool needs_all = !world->instance->has_camera || line->view_distance_m <= 0;
    double position_m = needs_all ? 0 : sb_instance_get(world->instance, line->viewer_position);
    SB_EACH (const sb_line_background, entry, line->backgrounds) {
        bool is_near = entry->position_m <= position_m + margin_m &&
                       (entry == &SB_LAST(line->backgrounds) || entry[1].position_m > position_m - margin_m);
        if (entry->background.image != SB_NONE && (is_near || needs_all))
            need(world, sb_piece_number(world, (sb_piece){SB_PIECE_IMAGE, entry->background.image}), 0);
    }
}

// For a cell or a stand-in.
static void need_with_contents(sb_world *world, uint32_t number, double distance_m) {
    need(world, number, distance_m);
    if (world->pieces[number].loaded)
        need_all(world, &world->pieces[number].loaded->cell.needs, distance_m);
}

static void need_cells(sb_world *world, sb_eye eye) {
    for (const sb_cell_branch *leaf = NULL; sb_next_cell(&world->tree, &eye, &leaf);) {
        double distance_m = sb_box_distance(&leaf->sight.bounds, eye.position);
        double past_m = sb_world_past_stand_in_m(world, &eye, leaf);
        if (past_m >= -eye.margin_m)
            need_with_contents(world, sb_stand_in_number(world, leaf->cell), distance_m);
        if (!(past_m >= eye.margin_m))
            need_with_contents(world, leaf->cell, distance_m);
    }
    eye.plane_count = 0; // the model's own cells know where their sites are, but not how large
    for (const sb_cell_branch *leaf = NULL;
         world->model->cells && sb_next_cell(&world->model->cells->tree, &eye, &leaf);)
        need_all(world, &world->cell_needs[leaf->cell], sb_box_distance(&leaf->sight.bounds, eye.position));
}

static int by_distance(const void *first, const void *second) {
    const sb_missing_piece *a = first, *b = second;
    if (a->distance_m < b->distance_m || a->distance_m > b->distance_m)
        return a->distance_m < b->distance_m ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

uint32_t sb_world_survey(sb_world *world, const sb_frustum *frustum, double margin_m) {
    sb_eye eye = sb_world_eye(world, frustum);
    eye.margin_m = sb_clamp(margin_m, 0, SB_ANY_DISTANCE);
    world->surveys++;
    world->missing.count = 0;
    need_all(world, &world->loose_needs, 0);
    need_backgrounds(world, eye.margin_m);
    need_cells(world, eye);
    SB_EACH (sb_missing_piece, missing, world->missing)
        missing->distance_m = sb_finite_or_zero(world->pieces[missing->number].distance_m);
    if (world->missing.count)
        qsort(world->missing.at, world->missing.count, sizeof *world->missing.at, by_distance);
    return world->missing.count;
}

bool sb_world_missing(const sb_world *world, uint32_t index, sb_piece *piece) {
    if (index >= world->missing.count)
        return false;
    uint32_t number = world->missing.at[index].number;
    piece->kind = SB_PIECE_IMAGE;
    while (number < world->first_numbers[piece->kind])
        piece->kind--;
    piece->index = number - world->first_numbers[piece->kind];
    return true;
}

bool sb_world_spare(const sb_world *world, sb_piece *piece) {
    uint64_t oldest = world->surveys;
    SB_EACH (const uint32_t, number, world->loaded) {
        const sb_piece_state *state = &world->pieces[*number];
        if (state->needed_in < oldest) {
            oldest = state->needed_in;
            *piece = state->loaded->piece;
        }
    }
    return oldest < world->surveys;
}

bool sb_world_fill(sb_world *world, const sb_frustum *frustum, sb_diags *diags) {
    bool done = true;
    while (done && sb_world_survey(world, frustum, 0)) {
        sb_piece piece;
        for (uint32_t i = 0; sb_world_missing(world, i, &piece); i++) {
            sb_loaded *loaded = sb_world_load(world, piece, diags);
            if (loaded)
                sb_world_add(world, loaded);
            done &= loaded != NULL;
        }
    }
    return done;
}
