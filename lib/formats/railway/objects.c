#include "formats/railway/objects.h"

#include "analysis/dependencies.h"
#include "formats/railway/lift.h"
#include "formats/railway/tiles.h"

#define STEPS 1e5 // to which a scale is rounded, so that transforms that went through floats still make one kind

// What becomes of a node of the site.
typedef struct fate {
    bool left_out;
    bool frozen;    // a machine moves or switches it, or a node above it
    bool live;      // it does something by itself
    uint32_t root;  // the outermost live node at or above it, with which it is lifted; or SB_NONE
    uint32_t group; // of a root: its index among the `live` groups
    double near_m, far_m;
} fate;

// All that is lifted with a live root.
typedef struct live_group {
    sb_indices nodes, drivers, emitters, placements;
} live_group;

typedef struct sorter {
    sb_railway *railway;
    const sb_asset *site;
    sb_site_facts facts;
    sb_placed_asset top;
    fate *fates;
    SB_ARRAY(live_group) groups;
    SB_ARRAY(sb_tiles) tilings;
    sb_map kinds; // for a placement, to its kind; for a mesh, to its tiling
    sb_writer key;
} sorter;

// ---- Transforms

// A transform as a rigid one, and the rest, which is applied first.
typedef struct split {
    sb_affine rigid, rest;
} split;

// Adding zero turns -0 into 0, so that equal shapes have equal bytes.
static sb_vec3 rounded(sb_vec3 v) {
    return (sb_vec3){rint(v.x * STEPS) / STEPS + 0.0, rint(v.y * STEPS) / STEPS + 0.0, rint(v.z * STEPS) / STEPS + 0.0};
}

static sb_vec3 seen_from(const sb_affine *frame, sb_vec3 v) {
    return (sb_vec3){sb_dot(frame->x, v), sb_dot(frame->y, v), sb_dot(frame->z, v)};
}

static split split_transform(const sb_affine *m) {
    sb_vec3 z = sb_unit_or(m->z, (sb_vec3){0, 0, 1});
    sb_vec3 x = sb_unit_or(sb_cross(m->y, z), sb_unit_or((sb_vec3){z.z, 0, -z.x}, (sb_vec3){1, 0, 0}));
    sb_affine rigid = {x, sb_cross(z, x), z, m->origin};
    return (split){
        rigid, {rounded(seen_from(&rigid, m->x)), rounded(seen_from(&rigid, m->y)), rounded(seen_from(&rigid, m->z))}};
}

static const sb_affine *world_of(const sorter *s, uint32_t node) {
    return &sb_instance_pose(s->railway->start, sb_node_id(&s->top, node))->world;
}

// ---- Fates

static bool is_settled(const sb_driver *driver) {
    return driver->baked.kind == SB_BAKED_CONSTANT;
}

static void mark_behaviour(sorter *s) {
    for (uint32_t i = 0; i < s->site->drivers.count; i++) {
        const sb_driver *driver = &s->site->drivers.at[i];
        if (driver->node != SB_NONE && !is_settled(driver))
            *(s->facts.sources[i] & SB_READS_MACHINE ? &s->fates[driver->node].frozen : &s->fates[driver->node].live) =
                true;
    }
    SB_EACH (const sb_emitter, emitter, s->site->emitters)
        s->fates[emitter->node].live |= emitter->group == SB_NONE;
}

// A route's train is a placement that is told where each of its vehicles is, or else one that rides on a vehicle.
static void leave_out_own_train(sorter *s) {
    sb_railway *railway = s->railway;
    if (railway->own_train == SB_NONE)
        return;
    SB_EACH (const sb_traffic_vehicle, vehicle, railway->network.trains.at[railway->own_train].vehicles)
        s->fates[vehicle->node].left_out = true;
    SB_EACH (const sb_placement, placement, s->site->placements) {
        bool is_bent = false;
        SB_EACH (const sb_binding, binding, placement->bindings)
            is_bent |= strcmp(railway->scene->assets.at[placement->asset].signals.at[binding->signal].name,
                              "vehicle0.heading") == 0;
        s->fates[placement->node].left_out |= is_bent;
        if (railway->block_m > 0 && s->fates[placement->node].left_out)
            railway->train = placement->asset;
    }
}

static void pass_down(sorter *s, uint32_t index) {
    const sb_node *node = &s->site->nodes.at[index];
    const fate above = node->parent == SB_NONE ? (fate){.root = SB_NONE} : s->fates[node->parent];
    fate *own = &s->fates[index];
    own->live |= node->facing != SB_FACING_NONE;
    own->frozen |= above.frozen;
    own->root = above.root != SB_NONE ? above.root : own->live ? index : SB_NONE;
    own->near_m = above.near_m;
    own->far_m = above.far_m;
    own->left_out |= above.left_out || (own->root == SB_NONE && !sb_affine_is_bounded(world_of(s, index)));
    if (own->root != SB_NONE)
        return;
    own->left_out |=
        node->hidden || (node->near_m == 0 && !sb_instance_shows(s->railway->start, sb_node_id(&s->top, index)));
    own->near_m = fmax(above.near_m, node->near_m);
    own->far_m = above.far_m > 0 && node->far_m > 0 ? fmin(above.far_m, node->far_m) : fmax(above.far_m, node->far_m);
}

// The group that the node is lifted with, or NULL.
static live_group *group_of(const sorter *s, uint32_t node) {
    if (node == SB_NONE || s->fates[node].left_out || s->fates[node].root == SB_NONE)
        return NULL;
    return &s->groups.at[s->fates[s->fates[node].root].group];
}

static void gather_groups(sorter *s) {
    sb_arena *arena = s->key.arena;
    live_group *group;
    for (uint32_t i = 0; i < s->site->nodes.count; i++) {
        if (s->fates[i].root == i && !s->fates[i].left_out)
            s->fates[i].group = SB_PUSH(arena, &s->groups, (live_group){0});
        if ((group = group_of(s, i)))
            SB_PUSH(arena, &group->nodes, i);
    }
    for (uint32_t i = 0; i < s->site->drivers.count; i++)
        if ((group = group_of(s, s->site->drivers.at[i].node)))
            SB_PUSH(arena, &group->drivers, i);
    for (uint32_t i = 0; i < s->site->placements.count; i++)
        if ((group = group_of(s, s->site->placements.at[i].node)))
            SB_PUSH(arena, &group->placements, i);
    for (uint32_t i = 0; i < s->site->emitters.count; i++) {
        const sb_emitter *emitter = &s->site->emitters.at[i];
        if ((group = group_of(s, emitter->node)))
            SB_PUSH(arena, &group->emitters, i);
        else
            SB_RAILWAY_LOSE(s->railway, SB_DIAG_DROPPED, s->site->nodes.at[emitter->node].name, "sound",
                            "the sound '%s', which the passing train sets off, is left out",
                            s->railway->scene->sounds.at[emitter->sound].name);
    }
}

// ---- Objects

static uint32_t add_kind(sb_railway *railway, const char *name, uint32_t asset) {
    return SB_PUSH(railway->arena, &railway->kinds, (sb_railway_kind){name, asset});
}

static sb_railway_object *add_object(const sorter *s, uint32_t kind, sb_affine place, uint32_t node) {
    sb_railway *railway = s->railway;
    const fate *own = &s->fates[node];
    SB_PUSH(railway->arena, &railway->objects, (sb_railway_object){kind, place, own->near_m, own->far_m, SB_NONE});
    return &SB_LAST(railway->objects);
}

static void report_frozen(const sorter *s, uint32_t node) {
    SB_RAILWAY_LOSE(s->railway, SB_DIAG_DROPPED, s->site->nodes.at[node].name, "machine",
                    "what events, switches or trains do to it is left out; it stays as at the start");
}

// Starts an asset with one node that has the transform.
static sb_lifter begin_kind(const sorter *s, const char *name, sb_affine rest) {
    sb_lifter lifter = sb_lift_begin(&s->facts, name);
    sb_add_node(&lifter.builder, name, SB_NONE);
    lifter.builder.asset.nodes.at[0].rest = rest;
    return lifter;
}

// The site's input that passes a meaning down to this signal of a placed asset, or SB_NONE.
static uint32_t meaning_for(const sorter *s, const sb_signal *signal) {
    uint32_t input = signal->kind == SB_SIGNAL_INPUT ? sb_asset_find_signal(&s->top, signal->name) : SB_NONE;
    return input != SB_NONE && sb_has_own_meaning(&s->facts, &s->site->signals.at[input]) ? input : SB_NONE;
}

static void lift_meanings(const sorter *s, sb_lifter *lifter, uint32_t placed) {
    SB_EACH (const sb_signal, signal, s->railway->scene->assets.at[placed].signals)
        if (meaning_for(s, signal) != SB_NONE)
            sb_lift_signal(lifter, meaning_for(s, signal));
}

// The asset's origin is where its root stands at rest, which for a root that moves is as near as any place.
static void add_live_object(sorter *s, const live_group *group) {
    uint32_t root = group->nodes.at[0];
    const sb_node *node = &s->site->nodes.at[root];
    sb_affine at_rest = node->parent == SB_NONE ? node->rest : sb_affine_mul(world_of(s, node->parent), &node->rest);
    split parts = split_transform(&at_rest);
    sb_lifter lifter = sb_lift_begin(&s->facts, node->name);
    bool shows = group->emitters.count || group->placements.count, frozen = false;
    SB_EACH (const uint32_t, index, group->nodes) {
        const sb_node *member = &s->site->nodes.at[*index];
        sb_lift_node(&lifter, *index, *index == root ? SB_NONE : sb_map_get(&lifter.nodes, SB_KEY(member->parent)));
        shows |= member->mesh != SB_NONE;
        frozen |= s->fates[*index].frozen;
    }
    lifter.builder.asset.nodes.at[0].rest = parts.rest;
    SB_EACH (const uint32_t, driver, group->drivers)
        sb_lift_driver(&lifter, *driver);
    SB_EACH (const uint32_t, emitter, group->emitters)
        sb_lift_emitter(&lifter, &s->site->emitters.at[*emitter]);
    SB_EACH (const uint32_t, placement, group->placements) {
        sb_lift_placement(&lifter, &s->site->placements.at[*placement]);
        lift_meanings(s, &lifter, s->site->placements.at[*placement].asset);
    }
    uint32_t asset = sb_lift_finish(&lifter);
    if (shows)
        add_object(s, add_kind(s->railway, node->name, asset), parts.rigid, root);
    if (shows && frozen)
        report_frozen(s, root);
}

// Puts all that tells a placement's kind into the key. Returns whether it needs an asset around its own.
static bool describe(sorter *s, const sb_placement *placement, const sb_affine *rest) {
    sb_writer *key = &s->key;
    key->bytes.count = 0;
    sb_put_u32(key, placement->asset);
    sb_put(key, rest, sizeof *rest);
    size_t plain = key->bytes.count;
    SB_EACH (const sb_material_override, override, placement->overrides)
        sb_put(key, override, sizeof *override);
    SB_EACH (const sb_binding, binding, placement->bindings) {
        if (!sb_keeps_binding(&s->facts, placement, binding))
            continue;
        sb_put_u64(key, (uint64_t)binding->signal << 32 | binding->formula.count);
        SB_EACH (const sb_op, op, binding->formula) {
            bool is_frozen = op->code == SB_OP_SIGNAL && sb_is_machines_signal(&s->facts, op->index);
            sb_put_u64(key, is_frozen ? SB_OP_NUMBER : (uint64_t)op->index << 32 | op->code);
            sb_put_f64(key, is_frozen ? sb_instance_get(s->railway->start, op->index) : op->number);
        }
    }
    return key->bytes.count > plain || !sb_affine_is_identity(rest);
}

static uint32_t kind_of_placement(sorter *s, const sb_placement *placement, const sb_affine *rest) {
    bool is_wrapped = describe(s, placement, rest);
    uint32_t *kind = sb_map_slot(&s->kinds, sb_str_of_bytes(s->key.bytes));
    if (*kind != SB_NONE)
        return *kind;
    uint32_t asset = placement->asset;
    const char *name = s->railway->scene->assets.at[asset].name;
    SB_EACH (const sb_signal, signal, s->railway->scene->assets.at[asset].signals)
        is_wrapped |= meaning_for(s, signal) != SB_NONE;
    if (is_wrapped) {
        sb_lifter lifter = begin_kind(s, name, *rest);
        sb_map_put(&lifter.nodes, SB_KEY(placement->node), 0);
        sb_lift_placement(&lifter, placement);
        lift_meanings(s, &lifter, asset);
        asset = sb_lift_finish(&lifter);
    }
    return *kind = add_kind(s->railway, name, asset);
}

// A route binds a signal to its section's variable, and a scenery has a sign for it.
static uint32_t section_of(const sorter *s, const sb_placement *placement) {
    const sb_railway *railway = s->railway;
    SB_EACH (const sb_binding, binding, placement->bindings)
        SB_EACH (const sb_op, op, binding->formula)
            if (railway->block_m > 0 && op->code == SB_OP_SIGNAL &&
                op->index - railway->aspects < railway->line.sections.count)
                return op->index - railway->aspects;
    return sb_map_get(&railway->signals, SB_KEY(placement->node));
}

static void add_placed_object(sorter *s, uint32_t index) {
    const sb_placement *placement = &s->site->placements.at[index];
    split parts = split_transform(world_of(s, placement->node));
    sb_railway_object *object =
        add_object(s, kind_of_placement(s, placement, &parts.rest), parts.rigid, placement->node);
    object->section = section_of(s, placement);
    object->span = index < s->site->line.spans.count ? s->site->line.spans.at[index] : object->span;
    bool frozen = s->fates[placement->node].frozen;
    SB_EACH (const sb_binding, binding, placement->bindings)
        frozen |= object->section == SB_NONE && sb_keeps_binding(&s->facts, placement, binding) &&
                  sb_reads_machine(&s->facts, &binding->formula);
    if (frozen)
        report_frozen(s, placement->node);
}

static void add_mesh_objects(sorter *s, const sb_node *node, const sb_affine *world, const fate *own) {
    sb_railway *railway = s->railway;
    split parts = split_transform(world);
    s->key.bytes.count = 0;
    sb_put_u64(&s->key, (uint64_t)node->mesh << 1 | node->inside_out);
    sb_put(&s->key, &parts.rest, sizeof parts.rest);
    uint32_t *known = sb_map_slot(&s->kinds, sb_str_of_bytes(s->key.bytes));
    if (*known == SB_NONE) {
        sb_tiles tiles = sb_cut_into_tiles(railway->scene, node->mesh, &parts.rest);
        SB_EACH (sb_tile_of_mesh, tile, tiles) {
            sb_lifter lifter = begin_kind(s, node->name, parts.rest);
            sb_node *only = &lifter.builder.asset.nodes.at[0];
            only->mesh = tile->mesh;
            only->inside_out = node->inside_out;
            only->rest.origin = sb_sub(only->rest.origin, tile->middle);
            tile->kind = add_kind(railway, node->name, sb_lift_finish(&lifter));
        }
        *known = SB_PUSH(s->key.arena, &s->tilings, tiles);
    }
    SB_EACH (const sb_tile_of_mesh, tile, s->tilings.at[*known]) {
        sb_affine place = parts.rigid;
        place.origin = sb_affine_point(&place, tile->middle);
        SB_PUSH(railway->arena, &railway->objects,
                (sb_railway_object){tile->kind, place, own->near_m, own->far_m, SB_NONE});
    }
}

// A line that track was laid along has served its purpose.
static bool is_drawn(const sorter *s, uint32_t node) {
    uint32_t mesh = s->site->nodes.at[node].mesh;
    if (mesh == SB_NONE)
        return false;
    bool has_more = sb_map_get(&s->railway->drawn_lines, SB_KEY(node)) == SB_NONE;
    SB_EACH (const sb_part, part, s->railway->scene->meshes.at[mesh].parts)
        has_more |= part->primitive != SB_LINES;
    return has_more;
}

static bool stands_still(const fate *own) {
    return !own->left_out && own->root == SB_NONE;
}

static void take_apart(sorter *s) {
    mark_behaviour(s);
    leave_out_own_train(s);
    for (uint32_t i = 0; i < s->site->nodes.count; i++)
        pass_down(s, i);
    gather_groups(s);
    for (uint32_t i = 0; i < s->site->placements.count; i++)
        if (stands_still(&s->fates[s->site->placements.at[i].node]))
            add_placed_object(s, i);
    for (uint32_t i = 0; i < s->site->nodes.count; i++) {
        if (!stands_still(&s->fates[i]) || !is_drawn(s, i))
            continue;
        add_mesh_objects(s, &s->site->nodes.at[i], world_of(s, i), &s->fates[i]);
        if (s->fates[i].frozen)
            report_frozen(s, i);
    }
    SB_EACH (const live_group, group, s->groups)
        add_live_object(s, group);
    SB_EACH (const sb_node, node, s->railway->paving)
        add_mesh_objects(s, node, &node->rest, &(fate){0});
}

void sb_find_objects(sb_railway *railway) {
    sb_arena *scratch = sb_arena_child(railway->arena);
    sorter s = {.railway = railway,
                .site = &railway->site,
                .facts = sb_site_facts_of(railway),
                .top = sb_model_placed_asset(sb_instance_model(railway->start), 0),
                .fates = SB_NEW(scratch, fate, railway->site.nodes.count),
                .kinds.arena = scratch,
                .key.arena = scratch};
    take_apart(&s);
    sb_arena_free(scratch);
}
