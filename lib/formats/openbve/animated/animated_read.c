// Makes one asset of an `.animated` file and all that it includes. Copies share meshes and formulas.
#include "formats/openbve/animated/animated_format.h"

#include "analysis/ranges.h"
#include "base/number.h"
#include "base/path.h"
#include "base/unicode.h"
#include "builder/formula_build.h"
#include "builder/vertices.h"
#include "formats/driver_seat.h"
#include "formats/openbve/animated/postfix.h"
#include "formats/openbve/animated/sources.h"
#include "formats/openbve/animated/variables.h"
#include "formats/openbve/common/timetable.h"
#include "formats/openbve/common/train_dat.h"

// How an object changes the meshes of its states.
typedef struct finish {
    uint32_t repeat_u, repeat_v; // a texture that is shifted repeats, whatever its file says
    uint32_t image;              // in place of every texture, or SB_NONE
    uint32_t may_mirror;
} finish;
#define AS_IT_IS ((finish){.image = SB_NONE})

typedef struct reader {
    sb_importer *importer;
    sb_arena *scratch;
    sb_builder builder;
    sb_map node_names;
    sb_map finished_meshes; // from a mesh and a finish to the resulting mesh
} reader;

// The latest object of a file, which a [StateChangeSound] belongs to.
typedef struct latest_object {
    uint32_t group, state_count; // SB_NONE if it never changes state
    sb_vec3 position;
} latest_object;

static sb_node *node_at(reader *r, uint32_t index) {
    return &r->builder.asset.nodes.at[index];
}

static uint32_t add_node(reader *r, const char *name, uint32_t parent, sb_vec3 position) {
    uint32_t node = sb_add_node(&r->builder, sb_unique_name(r->scratch, &r->node_names, name), parent);
    node_at(r, node)->rest.origin = position;
    return node;
}

// ---- Meshes

static uint32_t finish_material(reader *r, uint32_t index, finish how) {
    sb_material material = r->importer->scene->materials.at[index];
    bool unclamps = (material.clamp_u && how.repeat_u) || (material.clamp_v && how.repeat_v);
    if (how.image == SB_NONE && !(unclamps && material.image != SB_NONE))
        return index;
    material.clamp_u &= !how.repeat_u;
    material.clamp_v &= !how.repeat_v;
    if (how.image != SB_NONE) {
        material.image = how.image;
        material.night_image = SB_NONE;
    }
    return sb_import_material(r->importer, material);
}

static uint32_t finish_mesh(reader *r, uint32_t index, finish how) {
    if (index == SB_NONE || (!how.repeat_u && !how.repeat_v && how.image == SB_NONE))
        return index;
    uint32_t key[] = {index, how.repeat_u, how.repeat_v, how.image};
    uint32_t *finished = sb_map_slot(&r->finished_meshes, SB_KEY(key));
    if (*finished != SB_NONE)
        return *finished;

    sb_scene *scene = r->importer->scene;
    sb_mesh mesh = sb_mesh_borrow(scene->arena, &scene->meshes.at[index]);
    bool changed = false;
    SB_EACH (sb_part, part, mesh.parts) {
        uint32_t material = finish_material(r, part->material, how);
        changed |= material != part->material;
        part->material = material;
    }
    *finished = changed ? SB_PUSH(scene->arena, &scene->meshes, mesh) : index;
    return *finished;
}

static bool is_only_nodes(const sb_asset *asset) {
    return !asset->signals.count && !asset->drivers.count && !asset->placements.count && !asset->emitters.count &&
           !asset->machines.count;
}

static bool is_only_a_mesh(const sb_asset *asset) {
    const sb_node *node = asset->nodes.at;
    return asset->nodes.count == 1 && sb_affine_is_identity(&node->rest) && !node->hidden && !node->facing;
}

// Puts another file's asset on a node: as the node's own mesh, as child nodes, or as a placement if it moves.
static void attach(reader *r, uint32_t node, uint32_t index, finish how) {
    const sb_asset *asset = &r->importer->scene->assets.at[index];
    if (!is_only_nodes(asset)) {
        sb_add_placement(&r->builder, node_at(r, node)->name, node, index);
        return;
    }
    if (is_only_a_mesh(asset)) {
        node_at(r, node)->mesh = finish_mesh(r, asset->nodes.at[0].mesh, how);
        node_at(r, node)->inside_out = how.may_mirror || asset->nodes.at[0].inside_out;
        return;
    }
    uint32_t first = r->builder.asset.nodes.count;
    SB_EACH (const sb_node, from, asset->nodes) {
        sb_node copy = *from;
        copy.name = sb_copy(r->builder.arena, sb_unique_name(r->scratch, &r->node_names, from->name));
        copy.parent = from->parent == SB_NONE ? node : first + from->parent;
        copy.mesh = finish_mesh(r, from->mesh, how);
        copy.inside_out |= how.may_mirror != 0;
        copy.metadata.capacity = 0;
        SB_PUSH(r->builder.arena, &r->builder.asset.nodes, copy);
    }
}

static finish finish_of(reader *r, const sb_animated_part *part) {
    const sb_section *section = part->section;
    finish how = {.image = section->timetable ? sb_bve_timetable_image(r->importer, section->where) : SB_NONE};
    for (uint32_t i = 0; i < section->functions.count; i++) {
        const sb_section_function *function = &section->functions.at[i];
        double scale = 0;
        if (part->formulas[i].count && function->channel == SB_CHANNEL_TEXTURE_SHIFT) {
            how.repeat_u |= function->axis.x != 0;
            how.repeat_v |= function->axis.y != 0;
        }
        if (part->formulas[i].count && function->channel == SB_CHANNEL_SCALE)
            how.may_mirror |= !sb_formula_is_number(&part->formulas[i], &scale) || scale < 0;
    }
    return how;
}

// ---- Formulas

static void check_indices(reader *r, const sb_formula *formula, sb_location where) {
    SB_EACH (const sb_op, op, *formula) {
        const sb_openbve_variable *variable =
            op->code == SB_OP_SIGNAL ? sb_openbve_variable_named(sb_str_of(r->builder.asset.signals.at[op->index].name))
                                     : NULL;
        if (variable && variable->needs_index)
            sb_warn(r->importer->diags, SB_DIAG_SIMULATOR_DIFFERS, where,
                    "OpenBVE miscalculates a formula with a bare '%s'; give it a car's [index]", variable->name);
    }
}

static void parse_formulas(reader *r, sb_animated_part *part) {
    sb_diags *diags = r->importer->diags;
    for (uint32_t i = 0; i < part->section->functions.count; i++) {
        const sb_section_function *function = &part->section->functions.at[i];
        sb_excerpt source = function->source;
        part->formulas[i] = function->postfix ? sb_postfix_parse(&r->builder, source.text, diags, source.where)
                                              : sb_formula_parse(&r->builder, &sb_openbve_dialect, source.text, diags,
                                                                 SB_WARNING, source.where);
        part->formulas[i].capacity = 0;
        check_indices(r, &part->formulas[i], source.where);
    }
}

// Renumbers a formula's one-time random calls, so that each copy of an object draws its own numbers.
static sb_formula with_own_draws(reader *r, sb_formula formula) {
    if (!sb_formula_uses(&formula, SB_OP_RANDOM_ONCE))
        return formula;
    SB_UNSHARE(r->builder.arena, &formula);
    SB_EACH (sb_op, op, formula)
        if (op->code == SB_OP_RANDOM_ONCE)
            op->index = r->builder.random_sites++;
    return formula;
}

// There is no route, so the track runs straight ahead. The simulator puts an object's origin on its front axle.
static void put_on_track(reader *r, uint32_t index, const sb_section *section) {
    sb_node *node = node_at(r, index);
    if (section->kind == SB_SECTION_OBJECT)
        node->rest.origin.z += section->front_axle_m;
    sb_metadata_add(r->builder.arena, &node->metadata, "openbve.axles",
                    sb_sprintf(r->scratch, "%s, %s", sb_number_text(section->front_axle_m).at,
                               sb_number_text(section->rear_axle_m).at));
}

// Returns their group, or SB_NONE if there are none.
static uint32_t add_drivers(reader *r, uint32_t node, const sb_animated_part *part, uint32_t state_count) {
    sb_builder *builder = &r->builder;
    uint32_t group = SB_NONE;
    for (uint32_t i = 0; i < part->section->functions.count; i++) {
        const sb_section_function *function = &part->section->functions.at[i];
        if (!part->formulas[i].count)
            continue;
        if (group == SB_NONE)
            group = SB_PUSH(builder->arena, &builder->asset.groups, (sb_group){part->section->refresh_s, state_count});
        sb_add_driver(builder, node, function->channel, function->axis, with_own_draws(r, part->formulas[i]));
        sb_driver *driver = &SB_LAST(builder->asset.drivers);
        driver->group = group;
        driver->damper = function->damper;
        driver->text = sb_utf8_repair(builder->arena, function->source.text);
        if (function->follows_track)
            put_on_track(r, node, part->section);
    }
    return group;
}

static bool drives(const sb_animated_part *part, sb_channel channel) {
    for (uint32_t i = 0; i < part->section->functions.count; i++)
        if (part->section->functions.at[i].channel == channel && part->formulas[i].count)
            return true;
    return false;
}

// ---- Sections

// The words that the states' names begin with, as `lamp` for `lamp_off` and `lamp_on`; or else `red_states`.
static const char *name_of_states(reader *r, const sb_animated_part *part) {
    const char *first = NULL;
    size_t shared = SIZE_MAX, shortest = SIZE_MAX;
    for (uint32_t i = 0; i < part->section->files.count; i++) {
        const char *name = part->files[i].name;
        if (!name)
            continue;
        first = first ? first : name;
        size_t same = 0;
        while (same < shared && name[same] && sb_lower(name[same]) == sb_lower(first[same]))
            same++;
        shared = same;
        shortest = SB_MIN(shortest, strlen(name));
    }
    if (!first)
        return "states";
    while (shared && !(sb_is_letter(first[shared - 1]) && !sb_is_letter(first[shared])))
        shared--;
    return shared >= 3 && shared < shortest ? sb_str_copy(r->scratch, (sb_str){first, shared})
                                            : sb_sprintf(r->scratch, "%s_states", first);
}

static latest_object add_object(reader *r, uint32_t parent, const sb_animated_part *part) {
    const sb_section *section = part->section;
    finish how = finish_of(r, part);
    bool switches = drives(part, SB_CHANNEL_STATE);
    const char *name = switches ? name_of_states(r, part) : part->files[0].name;
    uint32_t node = add_node(r, name ? name : "object", parent, section->position);
    if (section->timetable)
        sb_metadata_add(r->builder.arena, &node_at(r, node)->metadata, "openbve.texture_override", "Timetable");

    uint32_t state_count = switches ? section->files.count : 1;
    uint32_t group = add_drivers(r, node, part, state_count);
    for (uint32_t i = 0; i < state_count; i++) {
        if (part->files[i].asset == SB_NONE)
            continue;
        uint32_t holder = node;
        if (switches) {
            holder = add_node(r, part->files[i].name, node, (sb_vec3){0});
            node_at(r, holder)->state = i;
        }
        attach(r, holder, part->files[i].asset, how);
    }
    return (latest_object){switches ? group : SB_NONE, state_count, section->position};
}

// With no `object` the sound loops.
static void add_sounds(reader *r, uint32_t parent, const sb_animated_part *part, const latest_object *object) {
    const sb_section *section = part->section;
    uint32_t node = SB_NONE;
    for (uint32_t i = 0; i < SB_MIN(section->files.count, object ? object->state_count : 1); i++) {
        if (part->files[i].sound == SB_NONE)
            continue;
        if (node == SB_NONE) {
            sb_vec3 position = object ? sb_add(object->position, section->position) : section->position;
            node = add_node(r, sb_sprintf(r->scratch, "%s_sound", part->files[i].name), parent, position);
            add_drivers(r, node, part, 1);
        }
        // In OpenBVE a function replaces the plain number, whereas a driver multiplies it, so the number becomes 1.
        sb_emitter emitter = {
            .node = node,
            .sound = part->files[i].sound,
            .radius_m = (float)section->radius_m,
            .volume = drives(part, SB_CHANNEL_VOLUME) ? 1 : (float)section->volume,
            .pitch = drives(part, SB_CHANNEL_PITCH) ? 1 : (float)section->pitch,
            .group = object ? object->group : SB_NONE,
            .state = section->sound_per_state ? i : SB_NONE,
            .on_show = section->on_show,
            .on_hide = section->on_hide,
        };
        SB_PUSH(r->builder.arena, &r->builder.asset.emitters, emitter);
    }
}

static void add_source(reader *r, uint32_t parent, sb_animated_source *source);

static void add_includes(reader *r, uint32_t parent, const sb_animated_part *part) {
    for (uint32_t i = 0; i < part->section->files.count; i++) {
        const sb_animated_file *file = &part->files[i];
        if (file->source)
            add_source(r, add_node(r, file->name, parent, part->section->position), file->source);
        else if (file->asset != SB_NONE)
            attach(r, add_node(r, file->name, parent, part->section->position), file->asset, AS_IT_IS);
    }
}

static void add_source(reader *r, uint32_t parent, sb_animated_source *source) {
    bool first_copy = source->user != r;
    source->user = r;
    latest_object latest = {.group = SB_NONE};
    SB_EACH (sb_animated_part, part, source->parts) {
        if (first_copy)
            parse_formulas(r, part);
        if (part->section->kind == SB_SECTION_INCLUDE)
            add_includes(r, parent, part);
        else if (part->section->kind == SB_SECTION_OBJECT)
            latest = add_object(r, parent, part);
        else if (part->section->kind == SB_SECTION_SOUND)
            add_sounds(r, parent, part, NULL);
        else if (latest.group != SB_NONE)
            add_sounds(r, parent, part, &latest);
        else if (first_copy)
            sb_warn(r->importer->diags, SB_DIAG_MISPLACED, part->section->where,
                    "this sound never plays: it must follow an [Object] that has a StateFunction");
    }
}

// ---- Cabs

// Behind and above the middle of what moves, which in a cab is the desk; or else in the middle of everything.
static sb_vec3 guess_eye(reader *r) {
    const sb_asset *asset = &r->builder.asset;
    sb_affine *world = SB_NEW(r->scratch, sb_affine, asset->nodes.count);
    sb_box all = SB_BOX_EMPTY;
    bool *driven = SB_NEW(r->scratch, bool, asset->nodes.count);
    SB_EACH (const sb_driver, driver, asset->drivers)
        driven[driver->node] = true;

    sb_vec3 sum = {0};
    uint32_t controls = 0;
    for (uint32_t i = 0; i < asset->nodes.count; i++) {
        const sb_node *node = &asset->nodes.at[i];
        world[i] = node->parent == SB_NONE ? node->rest : sb_affine_mul(&world[node->parent], &node->rest);
        driven[i] |= node->parent != SB_NONE && driven[node->parent];
        const sb_mesh *mesh = node->mesh == SB_NONE ? NULL : &r->importer->scene->meshes.at[node->mesh];
        if (!mesh || !mesh->vertices.count)
            continue;
        sb_vec3 corner = sb_affine_point(&world[i], sb_vec3_load(mesh->vertices.at[0].position));
        sb_box_add(&all, corner);
        sum = driven[i] ? sb_add(sum, corner) : sum;
        controls += driven[i];
    }
    if (controls)
        return sb_add(sb_scale(sum, 1.0 / controls), (sb_vec3){0, 0.4, -0.9});
    return sb_box_is_empty(&all) ? (sb_vec3){0} : sb_lerp(all.min, all.max, 0.5);
}

uint32_t sb_animated_read(sb_importer *importer, const char *path) {
    sb_animated_source *source = sb_animated_load(importer, path);
    if (!source)
        return SB_NONE;

    // Sources record whose formulas they hold by the reader's address, so it must stay unique for the whole import.
    reader *r = SB_NEW(importer->arena, reader, 1);
    r->importer = importer;
    r->scratch = sb_arena_child(importer->arena);
    r->builder = sb_builder_begin(importer->scene, sb_utf8_repair(r->scratch, sb_path_stem(path)));
    r->node_names = (sb_map){.arena = r->scratch, .ignore_case = true};
    r->finished_meshes = (sb_map){.arena = r->scratch};

    add_source(r, SB_NONE, source);
    sb_train_dat dat = {0};
    r->builder.asset.interior = sb_str_is_nocase(sb_str_of(sb_path_name(path)), "panel.animated");
    if (r->builder.asset.interior) {
        sb_train_dat_read(importer, sb_path_folder(r->scratch, path), &dat);
        sb_add_driver_view(&r->builder, SB_NONE, dat.has_eye ? dat.eye : guess_eye(r));
    }
    uint32_t asset = sb_builder_finish(&r->builder);
    sb_ranges_fit(importer->scene, asset);
    sb_train_dat_fit_handles(&dat, &importer->scene->assets.at[asset]);
    sb_arena_free(r->scratch);
    return asset;
}
