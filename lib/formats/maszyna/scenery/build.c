// A scenery as an asset: each model is a placement on a node of its own, and triangles are meshes.
#include "formats/maszyna/scenery/build.h"

#include "base/encoding.h"
#include "base/path.h"
#include "builder/formula_build.h"
#include "builder/mesh.h"
#include "builder/meshopt.h"

#include <stdlib.h>

// Triangles that need no node of their own are gathered by material in squares of this side, which is small enough
// for floats to keep a hundredth of a millimetre.
#define TILE_M 250.0

static uint32_t add_ranged_node(sb_mz_site *site, const char *name, const sb_mz_head *head, sb_affine rest) {
    uint32_t index = sb_add_node(&site->builder, name, SB_NONE);
    sb_node *node = &site->builder.asset.nodes.at[index];
    node->rest = rest;
    if (head->min_m < 0)
        return index;
    node->hidden = head->max_m >= 0 && head->max_m <= head->min_m;
    if (!node->hidden) {
        node->near_m = head->min_m;
        node->far_m = fmax(head->max_m, 0);
        node->own_distance = node->near_m > 0 || node->far_m > 0;
    }
    return index;
}

// ---- Models

// The folder part of the model's name, as the node spells it, is also a folder of textures.
static sb_mz_folders folders_for(sb_mz_install *install, const char *name, const char *path) {
    sb_str written = sb_str_between(name, sb_path_name(name));
    const char *first =
        install->textures ? sb_files_find_folder(install->importer->files, install->textures, written) : NULL;
    return (sb_mz_folders){first ? first : sb_mz_texture_folder(install, path), sb_path_folder(install->arena, path)};
}

// Imports a file that the simulator could not load, such as an OpenBVE object, by its own extension.
static uint32_t import_foreign(sb_mz_install *install, const sb_mz_file *file) {
    const char *const folders[] = {install->root, sb_mz_folder(install, "models"), install->input_folder};
    for (size_t i = 0; i < SB_COUNT(folders); i++) {
        const char *path =
            folders[i] ? sb_files_find(install->importer->files, folders[i], sb_str_of(file->name)) : NULL;
        if (path)
            return sb_import_asset(install->importer, path, file->where);
    }
    return SB_NONE;
}

static void read_models(sb_mz_site *site) {
    sb_mz_install *install = site->install;
    sb_map read = {.arena = site->arena};
    site->models = SB_NEW(site->arena, const sb_mz_model *, site->scenery->files.count);
    site->foreign = SB_NEW(site->arena, uint32_t, site->scenery->files.count);
    for (uint32_t i = 0; i < site->scenery->files.count; i++) {
        const sb_mz_file *file = &site->scenery->files.at[i];
        const char *path = sb_mz_find_model(install, sb_str_of(file->name));
        site->foreign[i] = path ? SB_NONE : import_foreign(install, file);
        if (!path)
            continue;
        uint32_t *first = sb_map_slot(&read, sb_str_of(path));
        if (*first != SB_NONE) {
            site->models[i] = site->models[*first];
        } else if (sb_import_enter(install->importer, path, file->where)) {
            site->models[i] = sb_mz_model_read(install, path, folders_for(install, file->name, path));
            sb_import_leave(install->importer);
            *first = i;
        }
    }
}

typedef struct placer {
    sb_mz_site *site;
    sb_writer key;
    sb_map assets; // by model and use
    sb_map skins;  // from a model and skin names to the first placement that uses them
    sb_mz_use use; // of the placement in hand
    sb_mz_skins model_skins;
} placer;

static int compare_wires(const void *a, const void *b) {
    const sb_mz_wire *x = a, *y = b;
    if (x->submodel != y->submodel)
        return x->submodel < y->submodel ? -1 : 1;
    return (int)x->channel - (int)y->channel;
}

static void describe_use(placer *p, const sb_mz_placed *placed, const sb_mz_model *model, sb_mz_wiring *wiring) {
    sb_mz_use *use = &p->use;
    use->abrupt = placed->abrupt;
    p->model_skins = sb_mz_model_skins(p->site->install, model, placed->skin, placed->head.where);
    sb_mz_use_skins(use, &p->model_skins);
    use->terrain = placed->head.min_m < 0;
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++) {
        sb_mz_light *light = &use->lights[i];
        *light = (sb_mz_light){.tint = i < placed->tints.count ? placed->tints.at[i] : SB_NONE};
        if (wiring && wiring->lights[i] != SB_NONE)
            light->supply = SB_MZ_SOCKET;
        else if (i < placed->lights.count && sb_mz_model_has_light(model, i))
            light->mode = placed->lights.at[i];
    }
    use->moved.count = 0;
    if (!wiring || !wiring->wires.count)
        return;
    qsort(wiring->wires.at, wiring->wires.count, sizeof(sb_mz_wire), compare_wires);
    SB_EACH (const sb_mz_wire, wire, wiring->wires) {
        if (!use->moved.count || SB_LAST(use->moved).submodel != wire->submodel)
            SB_PUSH(p->site->arena, &use->moved, (sb_mz_moved){.submodel = wire->submodel});
        SB_LAST(use->moved).channels |= 1U << wire->channel;
    }
}

static void start_key(placer *p, const sb_mz_model *model) {
    p->key.bytes.count = 0;
    sb_put_u64(&p->key, (uintptr_t)model);
}

static uint32_t asset_for_use(placer *p, const sb_mz_model *model) {
    start_key(p, model);
    sb_put_u8(&p->key, (uint8_t)(p->use.abrupt | p->use.terrain << 1));
    sb_put(&p->key, p->use.skin_thresholds, sizeof p->use.skin_thresholds);
    sb_put(&p->key, p->use.lights, sizeof p->use.lights);
    SB_EACH (const sb_mz_moved, moved, p->use.moved)
        sb_put(&p->key, moved, sizeof *moved);
    uint32_t *asset = sb_map_slot(&p->assets, sb_str_of_bytes(p->key.bytes));
    if (*asset == SB_NONE)
        *asset = sb_mz_model_asset(p->site->install, model, &p->use);
    return *asset;
}

static void apply_skins(placer *p, const sb_mz_placed *placed, const sb_mz_model *model, uint32_t placement) {
    sb_placement *placements = p->site->builder.asset.placements.at;
    start_key(p, model);
    sb_put_text(&p->key, placed->skin);
    uint32_t *first = sb_map_slot(&p->skins, sb_str_of_bytes(p->key.bytes));
    if (*first == SB_NONE) {
        *first = placement;
        sb_mz_model_apply_skins(p->site->install, model, &p->model_skins, &p->use, &placements[placement]);
        placements[placement].overrides.capacity = 0; // later placements share this array
    }
    placements[placement].overrides = placements[*first].overrides;
}

static void connect(placer *p, const sb_mz_wiring *wiring, uint32_t placement, uint32_t node) {
    sb_builder *builder = &p->site->builder;
    sb_arena *arena = p->site->arena;
    if (wiring->shown != SB_NONE)
        sb_add_driver(builder, node, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                      sb_formula_signal(builder->arena, wiring->shown));
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
        if (wiring->lights[i] != SB_NONE)
            sb_bind(builder, placement, sb_mz_light_parameter(arena, i),
                    sb_formula_signal(builder->arena, wiring->lights[i]));
    SB_EACH (const sb_mz_wire, wire, wiring->wires)
        sb_bind(builder, placement, sb_mz_channel_parameter(arena, wire->submodel, wire->channel),
                sb_formula_signal(builder->arena, wire->variable));
}

// Where models share a name, only the one that the name finds keeps it unchanged.
static const char *name_for(const sb_mz_site *site, uint32_t index, const char *file) {
    const char *name = site->scenery->models.at[index].head.name;
    if (name && sb_map_get(&site->scenery->model_names, sb_str_of(name)) == index)
        return name;
    return sb_sprintf(site->arena, "%s#%u", name ? name : file, index + 1);
}

static uint32_t place_asset(sb_mz_site *site, uint32_t index, uint32_t asset) {
    const sb_mz_placed *placed = &site->scenery->models.at[index];
    sb_affine turn = sb_mz_rotation(placed->angles_deg);
    sb_affine rest = {sb_scale(turn.x, placed->scale.x), sb_scale(turn.y, placed->scale.y),
                      sb_scale(turn.z, placed->scale.z), placed->position};
    const char *name = name_for(site, index, site->builder.scene->assets.at[asset].name);
    return sb_add_placement(&site->builder, name, add_ranged_node(site, name, &placed->head, rest), asset);
}

static void place_model(placer *p, uint32_t index, const sb_mz_model *model) {
    sb_mz_site *site = p->site;
    const sb_mz_placed *placed = &site->scenery->models.at[index];
    describe_use(p, placed, model, site->wirings[index]);
    uint32_t placement = place_asset(site, index, asset_for_use(p, model));
    if (placed->skin && model->skinned.count)
        apply_skins(p, placed, model, placement);
    if (site->wirings[index])
        connect(p, site->wirings[index], placement, site->builder.asset.placements.at[placement].node);
}

static bool place_models(sb_mz_site *site) {
    const sb_mz_scenery *scenery = site->scenery;
    placer p = {site, .key.arena = site->arena, .assets.arena = site->arena, .skins.arena = site->arena};
    uint64_t nodes = 0;
    SB_RESERVE(site->builder.arena, &site->builder.asset.nodes, scenery->models.count);
    SB_RESERVE(site->builder.arena, &site->builder.asset.placements, scenery->models.count);
    for (uint32_t i = 0; i < scenery->models.count; i++) {
        const sb_mz_placed *placed = &scenery->models.at[i];
        const sb_mz_model *model = site->models[placed->file];
        if (model && (nodes += model->nodes.count + 1) > SB_LIMIT_NODES)
            return SB_REPORT_LIMIT(site->diags, placed->head.where, SB_LIMIT_NODES, "nodes");
        if (model)
            place_model(&p, i, model);
        else if (site->foreign[placed->file] == SB_NONE)
            sb_warn_once(site->diags, SB_DIAG_MISSING_FILE, placed->head.where,
                         "the model '%s' is missing or unusable; it is left out", scenery->files.at[placed->file].name);
    }
    return true;
}

// These are added after the tracks, because they may listen to the trains on them.
static void place_foreign_models(sb_mz_site *site) {
    for (uint32_t i = 0; i < site->scenery->models.count; i++) {
        uint32_t asset = site->foreign[site->scenery->models.at[i].file];
        if (asset == SB_NONE)
            continue;
        uint32_t placement = place_asset(site, i, asset);
        if (site->network.data.trains.count)
            sb_network_add_post(&site->network, placement);
    }
}

// ---- Triangles

// Shapes that become one mesh.
typedef struct batch {
    const sb_mz_shape *first;
    uint32_t material, corner_count;
    sb_indices shapes;
    double threshold; // it glows while the luminance is below this
} batch;

static uint32_t material_for(sb_mz_site *site, const sb_mz_shape *shape, double *threshold) {
    sb_material material = sb_material_default();
    *threshold = 0;
    material.name = "colored";
    material.alpha_mode = SB_ALPHA_OPAQUE;
    if (shape->texture) {
        sb_mz_folders folders = {.last = site->install->input_folder};
        const sb_mz_surface *surface = sb_mz_surface_named(site->install, folders, shape->texture, shape->head.where);
        sb_mz_cover(&material, surface, surface->marked ? SB_MZ_BLENDED : SB_MZ_CUT_OUT);
        *threshold = surface->self_illum > 0 ? surface->self_illum : 0;
    }
    sb_mz_paint(&material, shape->diffuse, *threshold > 0);
    return sb_import_material(site->install->importer, material);
}

static void add_batch(sb_mz_site *site, const batch *b) {
    sb_scene *scene = site->builder.scene;
    sb_arena *scratch = sb_arena_child(site->arena);
    sb_vertex *corners = sb_alloc_raw(scratch, b->corner_count, sizeof *corners), *corner = corners;
    SB_EACH (const uint32_t, index, b->shapes) {
        const sb_mz_shape *shape = &site->scenery->shapes.at[*index];
        sb_vec3 offset = sb_sub(shape->centre, b->first->centre);
        for (uint32_t i = 0; i < shape->corner_count; i++, corner++) {
            *corner = site->scenery->corners.at[shape->first_corner + i];
            sb_vec3_store(corner->position, sb_add(sb_vec3_load(corner->position), offset));
        }
    }
    const char *name = b->first->head.name ? b->first->head.name : "triangles";
    uint32_t index = add_ranged_node(site, name, &b->first->head, sb_affine_translation(b->first->centre));
    sb_node *node = &site->builder.asset.nodes.at[index];
    sb_mesh mesh = {.name = node->name, .vertices = {.at = corners, .count = b->corner_count}};
    mesh.indices =
        sb_weld_corners(scene->arena, corners, &mesh.vertices.count, site->install->importer->options->threads);
    SB_UNSHARE(scene->arena, &mesh.vertices);
    sb_mesh_close_part(scene->arena, &mesh, SB_TRIANGLES, b->material);
    node->mesh = SB_PUSH(scene->arena, &scene->meshes, mesh);
    sb_mz_add_glow(&site->builder, index, SB_CHANNEL_EMISSION, b->threshold);
    sb_arena_free(scratch);
}

static void add_shapes(sb_mz_site *site) {
    SB_ARRAY(batch) batches = {0};
    sb_map tiles = {.arena = site->arena};
    for (uint32_t i = 0; i < site->scenery->shapes.count; i++) {
        const sb_mz_shape *shape = &site->scenery->shapes.at[i];
        double threshold;
        uint32_t material = material_for(site, shape, &threshold), alone = SB_NONE;
        const double tile[] = {material, threshold, floor(shape->centre.x / TILE_M), floor(shape->centre.z / TILE_M)};
        bool is_plain = !shape->head.name && shape->head.max_m < 0 && shape->head.min_m <= 0;
        uint32_t *slot = is_plain ? sb_map_slot(&tiles, SB_KEY(tile)) : &alone;
        if (*slot == SB_NONE)
            *slot =
                SB_PUSH(site->arena, &batches, (batch){.first = shape, .material = material, .threshold = threshold});
        batches.at[*slot].corner_count += shape->corner_count;
        SB_PUSH(site->arena, &batches.at[*slot].shapes, i);
    }
    SB_EACH (const batch, b, batches)
        add_batch(site, b);
}

uint32_t sb_mz_scenery_build(sb_mz_install *install, const char *path, const sb_mz_scenery *scenery) {
    sb_mz_site site = {
        .install = install,
        .arena = install->arena,
        .diags = install->importer->diags,
        .scenery = scenery,
        .builder = sb_builder_begin(install->importer->scene,
                                    sb_name_decode(install->arena, sb_path_stem(path), SB_MZ_CODE_PAGE)),
        .wirings = SB_NEW(install->arena, sb_mz_wiring *, scenery->models.count),
        .cue = SB_NONE,
        .track_variables.arena = install->arena,
    };
    site.network = sb_network_begin(install->importer, site.arena, &site.builder);
    site.builder.asset.clock_s = scenery->clock_s;
    read_models(&site);
    sb_mz_wire_events(&site);
    sb_mz_add_event_clips(&site);
    if (!place_models(&site) || !sb_mz_lay_tracks(&site) || !sb_mz_add_trains(&site))
        return SB_NONE;
    place_foreign_models(&site);
    sb_mz_add_signs(&site);
    add_shapes(&site);
    if (site.machine.events.count)
        sb_add_machine(&site.builder, &sb_events_machine, &site.machine);
    sb_network_finish(&site.network);
    return sb_builder_finish(&site.builder);
}
