// The list to draw: the instance's own, and then that of each loaded cell in view.
//
// A cell keeps its list from look to look. Its ranges are tested again only when the camera has gone far enough to
// cross one of them, and a site is posed again only then, or when a driver of its prototype has a new value.
#include "private/world.h"

// Distances are compared in floating point, so a result is taken to hold for this much less.
#define ROUNDING_M 1e-6

sb_eye sb_world_eye(sb_world *world, const sb_frustum *frustum) {
    sb_instance_refresh(world->instance);
    sb_eye eye = sb_instance_eye(world->instance);
    if (frustum && world->instance->has_camera) {
        eye.inwards = frustum->inwards;
        eye.plane_count = SB_COUNT(frustum->inwards);
    }
    return eye;
}

// How far any distance to the camera may have changed since it was at `then`.
static double moved_m(const sb_eye *eye, sb_vec3 then) {
    return eye->measures ? sb_length(sb_sub(eye->position, then)) + ROUNDING_M : DBL_MAX;
}

// ---- Sites

// Brings an asset instance and all within it up to date. Returns whether a driver has another value than last time.
static bool has_changed(sb_world *world, uint32_t id) {
    const sb_asset_instance *placed = &world->model->placed.at[id];
    const sb_asset *asset = placed->compiled->asset;
    sb_instance_wake(world->instance, id);
    bool changed = false;
    for (uint32_t d = 0; d < asset->drivers.count; d++) {
        double *last = &world->last_values[placed->first_driver + d], now = sb_placed_shown(world->instance, placed, d);
        changed |= *last != now;
        *last = now;
    }
    for (uint32_t i = 0; i < asset->placements.count; i++)
        changed |= has_changed(world, placed->first_child + i);
    return changed;
}

// The number of the last look at which the site's prototype had changed, or 0.
static uint64_t changed_in(sb_world *world, const sb_loaded_site *site) {
    if (!site->prototype || !site->prototype->is_driven)
        return 0;
    sb_prototype_state *state = &world->prototype_states[site->prototype - world->prototypes];
    if (state->checked_in != world->looks && has_changed(world, site->prototype->id))
        state->changed_in = world->looks;
    state->checked_in = world->looks;
    return state->changed_in;
}

static void pose_site(sb_world *world, const sb_eye *eye, sb_loaded_cell *cell, sb_loaded_site *site) {
    const sb_node *node = site->node;
    sb_pose anchor = sb_pose_at(&node->rest);
    sb_draw_entry *draws = cell->draws + site->first_draw;
    sb_pose *poses = cell->poses + site->first_draw;
    site->posed_in = world->looks;
    site->posed_from = eye->position;
    if (!site->prototype) {
        anchor.reversed = !node->inside_out && sb_affine_determinant(&node->rest) < 0;
        *draws = (sb_draw_entry){.node = world->hidden_node, .mesh = node->mesh};
        *poses = anchor;
        site->draw_count = 1;
        site->holds_m = INFINITY;
        return;
    }
    sb_posed_draws made = sb_instance_pose_prototype(world->instance, site->prototype->id, &anchor);
    for (uint32_t i = 0; i < made.count; i++) {
        draws[i] = made.at[i];
        poses[i] = world->instance->poses[made.at[i].pose];
    }
    site->draw_count = made.count;
    site->holds_m = eye->measures || isinf(made.holds_m) ? made.holds_m : 0;
}

// Returns how far the camera may go before the site's draws change, unless its drivers change them.
static double update_site(sb_world *world, const sb_eye *eye, sb_loaded_cell *cell, sb_loaded_site *site) {
    if (changed_in(world, site) <= site->posed_in) {
        double left_m = isinf(site->holds_m) ? INFINITY : site->holds_m - moved_m(eye, site->posed_from);
        if (left_m > 0)
            return left_m;
    }
    pose_site(world, eye, cell, site);
    return site->holds_m;
}

// Returns how far the eye may go, in space or along the track, before the answer changes.
static double test_site(const sb_world *world, const sb_eye *eye, sb_loaded_site *site) {
    double ahead_m = eye->to_m - site->span.from_m, behind_m = site->span.to_m - eye->from_m;
    double along_m = SB_MIN(ahead_m, behind_m), distance_m = sb_length(sb_sub(site->origin, eye->position));
    double within_m = eye->measures ? SB_MIN(along_m, site->reach_m - distance_m) : along_m;
    site->shows = within_m >= 0;
    if (!site->shows || !site->has_range)
        return fabs(within_m);
    site->shows = sb_instance_has_in_range(world->instance, site->node, site->origin);
    return fmin(within_m, sb_range_slack(site->node, site->node->own_distance ? distance_m : sb_length(eye->position)));
}

// ---- Cells

static void test_cell(const sb_world *world, const sb_eye *eye, sb_loaded_cell *cell) {
    double holds_m = eye->measures ? DBL_MAX : 0;
    SB_EACH (sb_loaded_site, site, cell->sites) {
        double own_m = test_site(world, eye, site);
        holds_m = SB_MIN(holds_m, own_m);
    }
    cell->tested_from = *eye;
    cell->tests_hold_m = holds_m;
}

static double drift_m(const sb_eye *eye, const sb_eye *then) {
    double along_m = eye->from_m == then->from_m ? 0 : fabs(eye->from_m - then->from_m) + ROUNDING_M;
    return fmax(along_m, moved_m(eye, then->position));
}

static void list_cell(sb_world *world, const sb_eye *eye, sb_loaded_cell *cell) {
    if (!(drift_m(eye, &cell->tested_from) < cell->tests_hold_m))
        test_cell(world, eye, cell);
    else if (moved_m(eye, cell->listed_from) < cell->list_holds_m)
        return;
    uint32_t *end = cell->listed.at;
    double holds_m = INFINITY;
    SB_EACH (sb_loaded_site, site, cell->sites) {
        if (!site->shows)
            continue;
        double own_m = update_site(world, eye, cell, site);
        holds_m = site->prototype && site->prototype->is_driven ? 0 : SB_MIN(holds_m, own_m);
        for (uint32_t i = 0; i < site->draw_count; i++)
            *end++ = site->first_draw + i;
    }
    cell->listed.count = (uint32_t)(end - cell->listed.at);
    cell->listed_from = eye->position;
    cell->list_holds_m = holds_m;
}

// ---- Stand-ins

double sb_world_past_stand_in_m(const sb_world *world, const sb_eye *eye, const sb_cell_branch *leaf) {
    const sb_sight *sight = &leaf->sight;
    if (world->stand_in_of[leaf->cell] == SB_NONE || !eye->measures || !(world->pixel_rad > 0))
        return -INFINITY;
    const sb_stand_in *stand_in = &world->stored->stand_ins.at[world->stand_in_of[leaf->cell]];
    double past_m =
        sb_box_distance(&sight->bounds, eye->position) - fmax(stand_in->from_m, stand_in->error_m / world->pixel_rad);
    if (sight->span.to_m < FLT_MAX) // it can stand only for all the cell's sites
        past_m = fmin(past_m, fmin(sight->span.from_m - eye->from_m, eye->to_m - sight->span.to_m));
    return past_m;
}

void sb_world_set_pixel(sb_world *world, double angle_rad) {
    world->pixel_rad = angle_rad;
}

// A cell and its stand-in each serve for the other while that is being loaded.
static sb_loaded *choose_shown(const sb_world *world, const sb_eye *eye, const sb_cell_branch *leaf) {
    sb_loaded *cell = world->pieces[leaf->cell].loaded;
    if (world->stand_in_of[leaf->cell] == SB_NONE)
        return cell;
    sb_loaded *stand_in = world->pieces[sb_stand_in_number(world, leaf->cell)].loaded;
    return stand_in && (!cell || sb_world_past_stand_in_m(world, eye, leaf) >= 0) ? stand_in : cell;
}

// ---- The whole

void sb_world_look(sb_world *world, const sb_frustum *frustum) {
    sb_eye eye = sb_world_eye(world, frustum);
    world->looks++;
    world->seen.count = world->cursor_cell = world->cursor_draw = 0;
    for (const sb_cell_branch *leaf = NULL; sb_next_cell(&world->tree, &eye, &leaf);) {
        sb_loaded *shown = choose_shown(world, &eye, leaf);
        if (!shown)
            continue;
        if (shown->piece.kind == SB_PIECE_CELL)
            list_cell(world, &eye, &shown->cell);
        world->seen.at[world->seen.count++] = &shown->cell;
    }
}

// `draw->next` counts the instance's draws, and then those of the cells.
static bool next_in_cells(sb_world *world, sb_draw *draw) {
    uint32_t index = draw->next - world->instance->draw_count;
    if (index < world->cursor_draw)
        world->cursor_cell = world->cursor_draw = 0;
    for (; world->cursor_cell < world->seen.count; world->cursor_cell++) {
        const sb_loaded_cell *cell = world->seen.at[world->cursor_cell];
        if (index - world->cursor_draw < cell->listed.count) {
            uint32_t at = cell->listed.at[index - world->cursor_draw];
            const sb_draw_entry *entry = &cell->draws[at];
            *draw = (sb_draw){.node = entry->node,
                              .mesh = entry->mesh,
                              .pose = &cell->poses[at],
                              .placement = entry->placed,
                              .next = draw->next + 1};
            return true;
        }
        world->cursor_draw += cell->listed.count;
    }
    return false;
}

bool sb_world_next_draw(sb_world *world, sb_draw *draw) {
    sb_instance *instance = world->instance;
    if (!draw->next)
        sb_instance_refresh(instance);
    while (draw->next < instance->draw_count ? sb_instance_next_draw(instance, draw) : next_in_cells(world, draw))
        if (world->pieces[world->first_numbers[SB_PIECE_MESH] + draw->mesh].loaded)
            return true;
    return false;
}
