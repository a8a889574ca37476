#include "private/model_cells.h"
#include "private/node.h"
#include "scene/extent.h"

static bool fits(sb_arena *scratch, const sb_scene *scene, uint32_t root, sb_diags *diags) {
    sb_extent whole = sb_asset_extent(scratch, &(sb_extents){0}, scene, root);
    sb_location where = sb_in_file(scene->assets.at[root].name);
    if (!sb_extent_check_nodes(&whole, where, diags))
        return false;
    double bytes = whole.assets * sizeof(sb_asset_instance) + whole.signals * sizeof(sb_link) +
                   (whole.drivers + 3 * whole.groups) * sizeof(double) + whole.emitters * sizeof(sb_emitter_state);
    return bytes <= SB_LIMIT_INSTANCE_BYTES || SB_REPORT_LIMIT(diags, where, SB_LIMIT_INSTANCE_BYTES, "bytes of state");
}

// ---- Expanding

static void note_open_families(sb_model *model, const sb_asset *asset, const sb_formula *formula) {
    SB_EACH (const sb_op, op, *formula)
        if (op->code == SB_OP_MEMBER)
            sb_map_put(&model->open_families, sb_str_of(asset->signals.at[op->index].name), 1);
}

static sb_compiled_asset *compile_asset(sb_model *model, uint32_t index) {
    const sb_asset *asset = &model->scene->assets.at[index];
    SB_EACH (const sb_driver, driver, asset->drivers)
        note_open_families(model, asset, &driver->formula);
    SB_EACH (const sb_signal, signal, asset->signals)
        note_open_families(model, asset, &signal->follows);
    SB_EACH (const sb_placement, placement, asset->placements)
        SB_EACH (const sb_binding, binding, placement->bindings)
            note_open_families(model, asset, &binding->formula);
    return sb_compile_asset(model->arena, model->scene, index);
}

static uint32_t claim(uint32_t *total, uint32_t count) {
    *total += count;
    return *total - count;
}

static void add_placed(sb_model *model, sb_compiled_asset **compiled_assets, uint32_t asset_index,
                       sb_asset_instance placed) {
    if (!compiled_assets[asset_index])
        compiled_assets[asset_index] = compile_asset(model, asset_index);
    placed.compiled = compiled_assets[asset_index];
    const sb_asset *asset = placed.compiled->asset;
    placed.first_node = claim(&model->node_count, asset->nodes.count);
    placed.first_signal = claim(&model->signal_count, asset->signals.count);
    placed.first_driver = claim(&model->driver_count, asset->drivers.count);
    placed.first_group = claim(&model->group_count, asset->groups.count);
    placed.first_emitter = claim(&model->emitter_count, asset->emitters.count);
    placed.seed_offset = model->placed.count;
    placed.machine_offset = model->machine_bytes;
    model->machine_bytes = SB_MIN(model->machine_bytes + placed.compiled->machine_bytes, SB_LIMIT_INSTANCE_BYTES);
    model->measures |= placed.compiled->measures;
    model->has_machines |= asset->machines.count != 0;
    placed.copy = SB_PUSH(model->arena, &compiled_assets[asset_index]->copies, model->placed.count);
    SB_PUSH(model->arena, &model->placed, placed);
}

// Breadth first, so that the children of an asset instance are neighbours.
static void expand(sb_model *model, sb_compiled_asset **compiled_assets, uint32_t root) {
    add_placed(model, compiled_assets, root, (sb_asset_instance){.parent = SB_NONE, .anchor = SB_NONE});
    for (uint32_t id = 0; id < model->placed.count; id++) {
        model->placed.at[id].first_child = model->placed.count;
        const sb_asset_instance parent = model->placed.at[id];
        for (uint32_t p = 0; p < parent.compiled->asset->placements.count; p++) {
            const sb_placement *placement = &parent.compiled->asset->placements.at[p];
            add_placed(model, compiled_assets, placement->asset,
                       (sb_asset_instance){.placement = placement,
                                           .links = parent.compiled->links[p],
                                           .parent = id,
                                           .anchor = parent.first_node + placement->node});
        }
    }
}

// Finds the pose that an asset instance stands on. Its parent has been done already.
static void find_anchor(sb_model *model, sb_asset_instance *placed) {
    if (!placed->placement)
        return;
    const sb_asset_instance *parent = &model->placed.at[placed->parent];
    const sb_runtime_node *anchor = &parent->compiled->nodes[placed->placement->node];
    placed->anchor_pose = parent->first_node + anchor->pose;
    placed->changes = parent->changes | anchor->changes;
    model->measures_moving |= placed->changes & SB_CHANGES_TRANSFORM && placed->compiled->measures;
}

static void resolve_watches(sb_model *model, uint32_t id) {
    const sb_compiled_asset *compiled = model->placed.at[id].compiled;
    if (!compiled->watches.count)
        return;
    uint32_t *watched = SB_NEW(model->arena, uint32_t, compiled->watches.count);
    for (uint32_t i = 0; i < compiled->watches.count; i++)
        watched[i] =
            sb_model_find_below(model, id, sb_str_of(compiled->asset->signals.at[compiled->watches.at[i]].name));
    model->placed.at[id].watched = watched;
}

static void list_node_owners(sb_model *model) {
    uint32_t *owner = model->node_owners = SB_NEW(model->arena, uint32_t, model->node_count);
    for (uint32_t id = 0; id < model->placed.count; id++)
        for (uint32_t n = 0; n < model->placed.at[id].compiled->asset->nodes.count; n++)
            *owner++ = id;
}

static void list_inputs(sb_model *model) {
    bool *is_input = model->is_input = SB_NEW(model->arena, bool, model->signal_count);
    SB_EACH (const sb_asset_instance, placed, model->placed)
        SB_EACH (const sb_signal, signal, placed->compiled->asset->signals)
            *is_input++ = signal->kind <= SB_SIGNAL_PARAMETER;

    const sb_asset *asset = model->placed.at[0].compiled->asset;
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        const sb_signal *s = &asset->signals.at[i];
        if (s->kind == SB_SIGNAL_INPUT)
            SB_PUSH(model->arena, &model->inputs,
                    (sb_input){.name = s->name,
                               .unit = s->unit ? s->unit : "",
                               .slot = i,
                               .control = s->control,
                               .initial = s->initial,
                               .min = s->min,
                               .max = s->max});
    }
}

static void build(sb_model *model, uint32_t root) {
    sb_compiled_asset **compiled_assets = SB_NEW(model->arena, sb_compiled_asset *, (size_t)root + 1);
    expand(model, compiled_assets, root);
    sb_model_schedule(model, compiled_assets, root + 1);
    for (uint32_t a = 0; a <= root; a++)
        if (compiled_assets[a])
            sb_compile_nodes(model->arena, compiled_assets[a]);
    for (uint32_t id = 0; id < model->placed.count; id++) {
        find_anchor(model, &model->placed.at[id]);
        resolve_watches(model, id);
    }
    list_node_owners(model);
    list_inputs(model);
}

// Frees a model whose instances would be too large.
static sb_model *unless_too_large(sb_model *model, sb_diags *diags) {
    if (sb_instance_size(model) < SB_LIMIT_INSTANCE_BYTES)
        return model;
    SB_REPORT_LIMIT(diags, sb_in_file(sb_model_asset(model)->name), SB_LIMIT_INSTANCE_BYTES, "bytes of state");
    sb_model_free(model);
    return NULL;
}

sb_model *sb_model_new(sb_arena *arena, const sb_scene *scene, uint32_t asset, sb_diags *diags) {
    arena = sb_arena_child(arena);
    sb_model *model = SB_NEW(arena, sb_model, 1);
    *model = (sb_model){.arena = arena, .scene = scene, .open_families = {.arena = arena, .ignore_case = true}};
    if (!fits(arena, scene, asset, diags)) {
        sb_arena_free(arena);
        return NULL;
    }
    build(model, asset);
    return unless_too_large(model, diags);
}

sb_model *sb_model_with_cells(sb_arena *arena, const sb_scene *scene, uint32_t asset, uint32_t prototype_count,
                              sb_diags *diags) {
    sb_model *model = sb_model_new(arena, scene, asset, diags);
    if (!model)
        return NULL;
    sb_model_cut(model, prototype_count);
    return unless_too_large(model, diags);
}

typedef struct making {
    sb_arena *arena;
    sb_model_maker *make;
    const void *context;
    sb_diags *diags;
    sb_model *model;
} making;

static bool run_maker(void *context) {
    making *m = context;
    m->model = m->make(m->arena, m->context, m->diags);
    return m->model != NULL;
}

sb_model *sb_model_make(sb_model_maker *make, const void *context, const char *file, sb_diags *diags) {
    making m = {.arena = sb_arena_new(), .make = make, .context = context, .diags = diags};
    if (!sb_guard(m.arena, diags, file, run_maker, &m)) {
        sb_arena_free(m.arena);
        return NULL;
    }
    m.model->arena = m.arena;
    return m.model;
}

void sb_model_free(sb_model *model) {
    if (model)
        sb_arena_free(model->arena);
}

// ---- Reading

#define ITEM_OR_NULL(array, index) ((index) < (array).count ? &(array).at[index] : NULL)

const sb_mesh *sb_model_mesh(const sb_model *model, uint32_t index) {
    return ITEM_OR_NULL(model->scene->meshes, index);
}

const sb_material *sb_model_material(const sb_model *model, uint32_t index) {
    return ITEM_OR_NULL(model->scene->materials, index);
}

const sb_image *sb_model_image(const sb_model *model, uint32_t index) {
    return ITEM_OR_NULL(model->scene->images, index);
}

const sb_sound *sb_model_sound(const sb_model *model, uint32_t index) {
    return ITEM_OR_NULL(model->scene->sounds, index);
}

const sb_input *sb_model_input(const sb_model *model, uint32_t index) {
    return ITEM_OR_NULL(model->inputs, index);
}

uint32_t sb_model_node_count(const sb_model *model) {
    return model->node_count;
}

uint32_t sb_model_owner(const sb_model *model, size_t first_offset, uint32_t item) {
    uint32_t placed = 0;
    for (uint32_t count = model->placed.count; count > 1; count -= count / 2) {
        uint32_t first;
        memcpy(&first, (const char *)&model->placed.at[placed + count / 2] + first_offset, sizeof first);
        placed += first <= item ? count / 2 : 0;
    }
    return placed;
}
