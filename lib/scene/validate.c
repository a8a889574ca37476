// Each check returns NULL, or what is wrong with one item.
#include "scene/validate.h"

#include "base/map.h"
#include "scene/roles.h"
#include "scene/schema.h"
#include "scene/streams.h"

#define REQUIRE(condition, problem)                                                                                    \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            return problem;                                                                                            \
    } while (0)

#define REQUIRE_EACH(v, array, what, check)                                                                            \
    for (uint32_t i = 0; i < (array).count; i++) {                                                                     \
        const char *problem = check(v, &(array).at[i], i);                                                             \
        if (problem)                                                                                                   \
            return about(v, what, i, problem);                                                                         \
    }

typedef struct validator {
    sb_arena *arena;
    const sb_scene *scene;
    uint32_t *depths; // of each asset's placements
    sb_machine_checker *check_machine;
    sb_problem of_machine; // from the last machine that was checked

    // Of the asset being checked:
    const sb_asset *asset;
    uint32_t asset_index;
    sb_map signal_names;
    bool *group_begun;
    bool *picks_state; // for each node
} validator;

static const char *about(const validator *v, const char *what, uint32_t index, const char *problem) {
    return sb_sprintf(v->arena, "%s %u: %s", what, index, problem);
}

static bool is_optional(uint32_t index, uint32_t count) {
    return index == SB_NONE || index < count;
}

static bool is_unit(sb_vec3 direction, double tolerance) {
    return fabs(sb_dot(direction, direction) - 1) <= 2 * tolerance;
}

static bool are_shares(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0 || values[i] > 1)
            return false;
    return true;
}

static bool metadata_is_whole(const sb_metadata *metadata) {
    SB_EACH (const sb_metadata_item, item, *metadata)
        if (!item->key || !item->value)
            return false;
    return true;
}

// ---- What assets share

static const char *check_stream(const sb_mesh *mesh, const sb_stream *stream) {
    REQUIRE((uint32_t)stream->attribute < SB_ATTRIBUTE_COUNT, "a stream is of an unknown attribute");
    REQUIRE(stream == sb_mesh_stream(mesh, stream->attribute, stream->set), "a stream is there twice");
    REQUIRE(stream->values.count == (uint64_t)mesh->vertices.count * sb_attributes[stream->attribute].width,
            "a stream does not match the vertices");
    SB_EACH (const float, value, stream->values)
        REQUIRE(isfinite(*value), "a stream is not finite");
    return NULL;
}

const char *sb_mesh_problem(const sb_scene *scene, const sb_mesh *mesh) {
    REQUIRE(mesh->name, "it has no name");
    REQUIRE(!mesh->colors.count || mesh->colors.count == mesh->vertices.count, "colours do not match vertices");
    SB_EACH (const sb_vertex, vertex, mesh->vertices) {
        const float *p = vertex->position, *n = vertex->normal;
        REQUIRE(isfinite((double)p[0] + p[1] + p[2] + vertex->uv[0] + vertex->uv[1]), "a vertex is not finite");
        REQUIRE(fabsf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2] - 1) <= 0.01F, "a normal is not of unit length");
    }
    SB_EACH (const uint32_t, vertex, mesh->indices)
        REQUIRE(*vertex < mesh->vertices.count, "an index is past the last vertex");
    SB_EACH (const sb_part, part, mesh->parts) {
        REQUIRE((uint32_t)part->primitive <= SB_POINTS, "a part is of an unknown kind");
        REQUIRE(part->material < scene->materials.count, "a part has no material");
        REQUIRE((uint64_t)part->first_index + part->index_count <= mesh->indices.count, "a part passes the last index");
        REQUIRE(part->index_count && part->index_count % (3 - part->primitive) == 0, "a part is empty or ragged");
    }
    REQUIRE(mesh->streams.count <= SB_MOST_STREAMS, "it has too many streams");
    SB_EACH (const sb_stream, stream, mesh->streams) {
        const char *problem = check_stream(mesh, stream);
        REQUIRE(!problem, problem);
    }
    return NULL;
}

static const char *check_mesh(validator *v, const sb_mesh *mesh, uint32_t index) {
    (void)index;
    return sb_mesh_problem(v->scene, mesh);
}

static const char *check_maps(const validator *v, const sb_material *material) {
    bool filled[SB_SLOT_COUNT] = {[SB_SLOT_BASE] = true, [SB_SLOT_NIGHT] = true};
    SB_EACH (const sb_texture, map, material->textures) {
        REQUIRE((uint32_t)map->slot < SB_SLOT_COUNT && !filled[map->slot], "a map's slot is unknown or taken");
        REQUIRE(map->image < v->scene->images.count && map->uv_set < SB_SLOT_COUNT, "a map has no image or a bad set");
        filled[map->slot] = true;
    }
    SB_EACH (const sb_variant, variant, material->variants)
        REQUIRE(variant->name && variant->material < v->scene->materials.count &&
                    !v->scene->materials.at[variant->material].variants.count,
                "a variant has no name or no material, or has variants");
    return NULL;
}

static const char *check_material(validator *v, const sb_material *material, uint32_t index) {
    (void)index;
    uint32_t images = v->scene->images.count;
    REQUIRE(material->name, "it has no name");
    REQUIRE(is_optional(material->image, images) && is_optional(material->night_image, images), "no such image");
    REQUIRE(are_shares(material->color, 4) && are_shares(material->emissive, 3), "a colour is not within 0 and 1");
    REQUIRE((uint32_t)material->alpha_mode <= SB_ALPHA_ADD && are_shares(&material->alpha_cutoff, 1), "bad alpha mode");
    REQUIRE(material->glow_half_distance_m >= 0 && material->glow_exponent <= 16, "bad glow");
    REQUIRE(are_shares((const float[]){material->metallic, material->roughness, material->transmission}, 3),
            "a factor is not within 0 and 1");
    REQUIRE((material->emissive_strength == 0 || material->emissive_strength > 1) &&
                (material->ior == 0 || material->ior >= 1),
            "bad emissive strength or index of refraction");
    return check_maps(v, material);
}

// ---- Formulas

bool sb_formula_is_valid(const sb_formula *formula, const sb_asset *asset) {
    uint32_t depth = 0;
    SB_EACH (const sb_op, op, *formula) {
        if ((uint32_t)op->code >= SB_OP_COUNT || depth < sb_op_operands(op->code))
            return false;
        depth = depth - sb_op_operands(op->code) + 1;
        bool reads_signal = sb_op_names_signal(op);
        if (depth > SB_FORMULA_STACK || (reads_signal && op->index >= asset->signals.count) ||
            (op->code == SB_OP_CURVE && op->index >= asset->curves.count))
            return false;
    }
    return depth == 1;
}

bool sb_is_variable(const sb_asset *asset, uint32_t signal) {
    return signal < asset->signals.count && asset->signals.at[signal].kind == SB_SIGNAL_VARIABLE;
}

static bool is_optional_formula(const validator *v, const sb_formula *formula) {
    return !formula->count || sb_formula_is_valid(formula, v->asset);
}

static const char *check_curve(validator *v, const sb_curve *curve, uint32_t index) {
    (void)v, (void)index;
    REQUIRE(curve->keys.count && curve->period >= 0, "it has no keys, or a negative period");
    SB_EACH (const sb_key, key, curve->keys)
        REQUIRE((uint32_t)key->interpolation <= SB_CUBIC && (key == curve->keys.at || key[-1].x <= key->x),
                "a key is out of order, or of an unknown kind");
    return NULL;
}

// ---- The parts of an asset

static const char *check_signal(validator *v, const sb_signal *signal, uint32_t index) {
    REQUIRE(signal->name, "it has no name");
    uint32_t *earlier = sb_map_slot(&v->signal_names, sb_str_of(signal->name));
    REQUIRE(*earlier == SB_NONE, "its name is taken");
    *earlier = index;
    REQUIRE((uint32_t)signal->kind <= SB_SIGNAL_WATCH && (uint32_t)signal->control <= SB_CONTROL_BUTTON &&
                (uint32_t)signal->measure <= SB_MEASURE_YAW,
            "it is of an unknown kind");
    REQUIRE(signal->role == sb_role_of_name(sb_str_of(signal->name)), "its role does not match its name");
    REQUIRE(signal->min <= signal->max, "its range is reversed");
    REQUIRE(is_optional(signal->family, index), "it comes before its family");
    REQUIRE(is_optional_formula(v, &signal->follows) && is_optional_formula(v, &signal->tie), "bad formula");
    return NULL;
}

// The components of one value are neighbouring drivers of one node, on neighbouring channels.
static bool has_all_components(const validator *v, const sb_driver *driver, uint32_t index) {
    uint32_t component = sb_channels[driver->channel].component, width = sb_channels[driver->channel].width;
    if (index < component || index - component + width > v->asset->drivers.count)
        return false;
    const sb_driver *first = driver - component;
    for (uint32_t i = 0; i < width; i++)
        if ((uint32_t)first[i].channel != driver->channel - component + i || first[i].node != driver->node)
            return false;
    return true;
}

static const char *check_baked(const validator *v, const sb_baked *baked) {
    REQUIRE((uint32_t)baked->kind < SB_BAKED_COUNT && (uint32_t)baked->of <= SB_OF_SIGNAL,
            "baked into an unknown kind");
    REQUIRE(is_optional(baked->signal, v->asset->signals.count) &&
                (baked->of != SB_OF_SIGNAL || baked->signal != SB_NONE),
            "baked over no signal");
    REQUIRE(is_optional(baked->curve, v->asset->curves.count) && baked->period >= 0, "baked into a bad curve");
    REQUIRE(is_optional_formula(v, &baked->source), "bad source formula");
    return NULL;
}

static const char *check_driver(validator *v, const sb_driver *driver, uint32_t index) {
    const sb_asset *asset = v->asset;
    REQUIRE((uint32_t)driver->channel < SB_CHANNEL_COUNT, "unknown channel");
    if (driver->channel == SB_CHANNEL_SIGNAL)
        REQUIRE(sb_is_variable(asset, driver->signal) && is_optional(driver->node, asset->nodes.count),
                "no such variable");
    else
        REQUIRE(driver->node < asset->nodes.count && driver->signal == SB_NONE, "no such node");
    REQUIRE(sb_formula_is_valid(&driver->formula, asset), "bad formula");
    REQUIRE(driver->channel != SB_CHANNEL_TURN || is_unit(driver->axis, 1e-6), "its axis is not of unit length");
    REQUIRE(driver->damper.frequency_rad_s >= 0 && driver->damper.ratio >= 0, "bad damper");
    uint32_t key_width = sb_channels[driver->channel].key_width;
    REQUIRE(!key_width ||
                (sb_keyframes_are_valid(&driver->keyframes, key_width) && driver->damper.frequency_rad_s == 0),
            "bad keyframes");

    REQUIRE(is_optional(driver->group, asset->groups.count), "no such group");
    bool begins_group = driver->group != SB_NONE && (!index || driver[-1].group != driver->group);
    if (begins_group) {
        REQUIRE(!v->group_begun[driver->group], "it is apart from the rest of its group");
        v->group_begun[driver->group] = true;
    }
    if (driver->channel == SB_CHANNEL_STATE) {
        REQUIRE(begins_group && !v->picks_state[driver->node], "a state driver must begin a group, one to a node");
        v->picks_state[driver->node] = true;
    }
    REQUIRE(has_all_components(v, driver, index), "its quaternion is not whole");
    return check_baked(v, &driver->baked);
}

static const char *check_folded(validator *v, const sb_driver *driver, uint32_t index) {
    (void)index;
    REQUIRE((uint32_t)driver->channel < SB_CHANNEL_COUNT && driver->channel != SB_CHANNEL_SIGNAL &&
                driver->node < v->asset->nodes.count,
            "no such channel or node");
    REQUIRE(sb_formula_is_valid(&driver->formula, v->asset), "bad formula");
    return check_baked(v, &driver->baked);
}

static const char *check_clicks(const validator *v, const sb_node *node) {
    SB_EACH (const sb_click, click, node->clicks) {
        sb_vec3 size = sb_sub(click->area.max, click->area.min);
        REQUIRE(size.x >= 0 && size.y >= 0 && size.z >= 0, "a click's area is inside out");
        SB_EACH (const sb_click_action, action, click->actions) {
            REQUIRE(action->input < v->asset->signals.count &&
                        v->asset->signals.at[action->input].kind <= SB_SIGNAL_PARAMETER,
                    "a click sets no input");
            REQUIRE(sb_formula_is_valid(&action->value, v->asset), "a click has a bad formula");
        }
    }
    return NULL;
}

static const char *check_node(validator *v, const sb_node *node, uint32_t index) {
    REQUIRE(node->name && metadata_is_whole(&node->metadata), "it or an item of its metadata has no name");
    REQUIRE(is_optional(node->parent, index), "it comes before its parent");
    REQUIRE(is_optional(node->mesh, v->scene->meshes.count), "no such mesh");
    REQUIRE(node->state == SB_NONE || (node->parent != SB_NONE && v->picks_state[node->parent]),
            "it has a state, but its parent has no state driver");
    REQUIRE(node->near_m >= 0 && node->far_m >= 0, "its range is negative");
    REQUIRE((uint32_t)node->facing <= SB_FACING_FULL, "unknown facing");
    SB_EACH (const sb_joint, joint, node->joints)
        REQUIRE(joint->node < v->asset->nodes.count, "a joint is no node");
    SB_EACH (const sb_lamp, lamp, node->lamps)
        REQUIRE((uint32_t)lamp->kind < SB_LAMP_KINDS && lamp->linear >= 0 && lamp->quadratic >= 0 && lamp->range_m >= 0,
                "a lamp is of an unknown kind, or grows with distance");
    return check_clicks(v, node);
}

static const char *check_group(validator *v, const sb_group *group, uint32_t index) {
    (void)v, (void)index;
    REQUIRE(group->refresh_s >= 0 && group->state_count <= INT32_MAX, "bad refresh interval or state count");
    return NULL;
}

static const char *check_clip(validator *v, const sb_clip *clip, uint32_t index) {
    (void)index;
    REQUIRE(clip->name && clip->length_s >= 0, "it has no name, or a negative length");
    SB_EACH (const sb_track, track, clip->tracks)
        REQUIRE(track->signal < v->asset->signals.count && track->curve < v->asset->curves.count, "bad track");
    return NULL;
}

static const char *check_emitter(validator *v, const sb_emitter *emitter, uint32_t index) {
    (void)index;
    REQUIRE(emitter->node < v->asset->nodes.count && emitter->sound < v->scene->sounds.count, "no such node or sound");
    REQUIRE(is_optional(emitter->group, v->asset->groups.count), "no such group");
    return NULL;
}

static const char *check_view(validator *v, const sb_view *view, uint32_t index) {
    (void)index;
    REQUIRE(view->name && view->node < v->asset->nodes.count, "it has no name or node");
    REQUIRE(view->fov_y_rad >= 0 && view->fov_y_rad < SB_PI, "bad field of view");
    REQUIRE(view->half_width_m >= 0 && view->half_height_m >= 0 && view->aspect >= 0, "its size is negative");
    return NULL;
}

static const char *check_world(validator *v, const sb_ambience *world, uint32_t index) {
    (void)index;
    REQUIRE(is_optional(world->signal, v->asset->signals.count), "no such signal");
    REQUIRE(are_shares(world->color, 3) && are_shares(world->fog.color, 3), "a colour is not within 0 and 1");
    return NULL;
}

static const char *check_placement(validator *v, const sb_placement *placement, uint32_t index) {
    (void)index;
    REQUIRE(placement->name && placement->node < v->asset->nodes.count, "it has no name or node");
    REQUIRE(placement->asset < v->asset_index, "its asset does not come earlier");
    uint32_t *depth = &v->depths[v->asset_index];
    *depth = SB_MAX(*depth, v->depths[placement->asset] + 1);
    REQUIRE(*depth <= SB_LIMIT_INCLUDE_DEPTH, "placements nest too deep (SB_LIMIT_INCLUDE_DEPTH)");

    const sb_asset *placed = &v->scene->assets.at[placement->asset];
    SB_EACH (const sb_binding, binding, placement->bindings) {
        REQUIRE(binding->signal < placed->signals.count &&
                    placed->signals.at[binding->signal].kind <= SB_SIGNAL_PARAMETER,
                "a binding feeds no input");
        REQUIRE(sb_formula_is_valid(&binding->formula, v->asset), "a binding has a bad formula");
    }
    SB_EACH (const sb_material_override, override, placement->overrides)
        REQUIRE(SB_MAX(override->material, override->replacement) < v->scene->materials.count,
                "an override has no material");
    return NULL;
}

static const char *check_machine_data(validator *v, const sb_machine *machine, uint32_t index) {
    (void)index;
    v->of_machine = v->check_machine ? v->check_machine(v->arena, machine, v->asset) : (sb_problem){0};
    return v->of_machine.text;
}

static const char *check_asset(validator *v, const sb_asset *asset, uint32_t index) {
    REQUIRE(asset->name && metadata_is_whole(&asset->metadata), "it or an item of its metadata has no name");
    v->asset = asset;
    v->asset_index = index;
    v->signal_names = (sb_map){.arena = v->arena, .ignore_case = true};
    v->group_begun = SB_NEW(v->arena, bool, asset->groups.count);
    v->picks_state = SB_NEW(v->arena, bool, asset->nodes.count);
    REQUIRE_EACH(v, asset->curves, "curve", check_curve)
    REQUIRE_EACH(v, asset->signals, "signal", check_signal)
    REQUIRE_EACH(v, asset->groups, "group", check_group)
    REQUIRE_EACH(v, asset->drivers, "driver", check_driver)
    REQUIRE_EACH(v, asset->folded, "folded driver", check_folded)
    REQUIRE_EACH(v, asset->nodes, "node", check_node)
    REQUIRE_EACH(v, asset->clips, "clip", check_clip)
    REQUIRE_EACH(v, asset->emitters, "emitter", check_emitter)
    REQUIRE_EACH(v, asset->views, "view", check_view)
    REQUIRE_EACH(v, asset->worlds, "world", check_world)
    REQUIRE_EACH(v, asset->placements, "placement", check_placement)
    const char *of_line =
        sb_line_problem(&asset->line, asset->nodes.count, asset->signals.count, v->scene->images.count);
    REQUIRE(!of_line, of_line);
    REQUIRE_EACH(v, asset->machines, "machine", check_machine_data)
    return NULL;
}

static const char *check_scene(validator *v, const sb_scene *scene) {
    const char *unsound = sb_unsound_field(&sb_scene_schema, scene);
    REQUIRE(!unsound, sb_sprintf(v->arena, "some '%s' is not a finite number, or not UTF-8", unsound));
    SB_EACH (const sb_image, image, scene->images)
        REQUIRE(image->name && image->data.count && (unsigned)image->alpha <= SB_ALPHA_BLEND,
                "an image has no name, no bytes or an unknown alpha mode");
    SB_EACH (const sb_sound, sound, scene->sounds)
        REQUIRE(sound->name && sound->data.count, "a sound has no name or no bytes");
    REQUIRE_EACH(v, scene->materials, "material", check_material)
    REQUIRE_EACH(v, scene->meshes, "mesh", check_mesh)
    REQUIRE_EACH(v, scene->assets, "asset", check_asset)
    REQUIRE(scene->entries.count, "the scene has no entry");
    SB_EACH (const sb_entry, entry, scene->entries)
        REQUIRE(entry->name && entry->asset < scene->assets.count, "an entry has no name or no asset");
    return NULL;
}

// Ends a validation that found `text`, or NULL.
static sb_problem conclude(const validator *v, sb_arena *scratch, const char *text) {
    sb_problem problem = v->of_machine;
    if (text) {
        problem.code = problem.machine ? problem.code : SB_INVALID;
        problem.text = sb_copy(scratch, problem.code == SB_UNKNOWN_MACHINE ? problem.text : text);
    }
    sb_arena_free(v->arena);
    return problem;
}

sb_problem sb_scene_check(sb_arena *scratch, const sb_scene *scene, sb_machine_checker *check_machine) {
    validator v = {.arena = sb_arena_child(scratch), .scene = scene, .check_machine = check_machine};
    v.depths = SB_NEW(v.arena, uint32_t, scene->assets.count);
    return conclude(&v, scratch, check_scene(&v, scene));
}

sb_problem sb_asset_check(sb_arena *scratch, const sb_scene *scene, const sb_asset *asset,
                          sb_machine_checker *check_machine) {
    validator v = {.arena = sb_arena_child(scratch), .scene = scene, .check_machine = check_machine};
    if (sb_unsound_field(&sb_asset_schema, asset))
        return conclude(&v, scratch, "a number is not finite");
    v.depths = SB_NEW(v.arena, uint32_t, asset->placements.count ? (size_t)scene->assets.count + 1 : 0);
    return conclude(&v, scratch, check_asset(&v, asset, scene->assets.count));
}
