// The list to draw: the instance's own, and then that of each loaded cell in view.
#include "private/world.h"

sb_eye sb_world_eye(sb_world *world, const sb_frustum *frustum) {
    sb_instance_refresh(world->instance);
    sb_eye eye = sb_instance_eye(world->instance);
    if (frustum && world->instance->has_camera) {
        eye.inwards = frustum->inwards;
        eye.plane_count = SB_COUNT(frustum->inwards);
    }
    return eye;
}

static void pose_site(sb_world *world, sb_loaded_cell *cell, sb_loaded_site *site) {
    const sb_node *node = site->node;
    sb_pose anchor = {.world = node->rest, .color = {1, 1, 1, 1}, .emission = 1, .visible = true};
    sb_draw_entry *draws = cell->draws + site->first_draw;
    sb_pose *poses = cell->poses + site->first_draw;
    site->is_settled = !site->prototype || site->prototype->is_rigid;
    if (!site->prototype) {
        anchor.reversed = !node->inside_out && sb_affine_determinant(&node->rest) < 0;
        *draws = (sb_draw_entry){.node = world->hidden_node, .mesh = node->mesh};
        *poses = anchor;
        site->draw_count = 1;
        return;
    }
    sb_draw_entries made = sb_instance_pose_prototype(world->instance, site->prototype->id, &anchor);
    for (uint32_t i = 0; i < made.count; i++) {
        draws[i] = made.at[i];
        poses[i] = world->instance->poses[made.at[i].pose];
    }
    site->draw_count = made.count;
}

static bool shows(const sb_world *world, const sb_eye *eye, const sb_loaded_site *site) {
    const sb_node *node = site->node;
    if (!sb_eye_sees_span(eye, site->span) || !sb_eye_reaches(eye, site->origin, site->reach_m))
        return false;
    return !site->has_range || sb_instance_has_in_range(world->instance, node, site->origin);
}

static void list_cell(sb_world *world, const sb_eye *eye, sb_loaded_cell *cell) {
    uint32_t *end = cell->listed.at;
    SB_EACH (sb_loaded_site, site, cell->sites) {
        if (!shows(world, eye, site))
            continue;
        if (!site->is_settled)
            pose_site(world, cell, site);
        for (uint32_t i = 0; i < site->draw_count; i++)
            *end++ = site->first_draw + i;
    }
    cell->listed.count = (uint32_t)(end - cell->listed.at);
}

void sb_world_look(sb_world *world, const sb_frustum *frustum) {
    sb_eye eye = sb_world_eye(world, frustum);
    world->seen_cells.count = world->cursor_cell = world->cursor_draw = 0;
    for (const sb_cell_branch *leaf = NULL; sb_next_cell(&world->tree, &eye, &leaf);) {
        if (!world->pieces[leaf->cell].loaded)
            continue;
        list_cell(world, &eye, &world->pieces[leaf->cell].loaded->cell);
        world->seen_cells.at[world->seen_cells.count++] = leaf->cell;
    }
}

// `draw->next` counts the instance's draws, and then those of the cells.
static bool next_in_cells(sb_world *world, sb_draw *draw) {
    uint32_t index = draw->next - world->instance->draw_count;
    if (index < world->cursor_draw)
        world->cursor_cell = world->cursor_draw = 0;
    for (; world->cursor_cell < world->seen_cells.count; world->cursor_cell++) {
        const sb_loaded_cell *cell = &world->pieces[world->seen_cells.at[world->cursor_cell]].loaded->cell;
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
