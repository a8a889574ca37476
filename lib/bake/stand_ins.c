// Stand-ins: for a cell of objects that never change, one coarse mesh that a far camera sees in their place.
//
// Meshes are made coarse by vertex clustering, as Rossignac and Borrel did. Unlike edge collapse it works on the flat
// shaded faces that scenery is made of, and its error is a bound, not an estimate.
#include "bake/cells.h"

#include "bake/group_parts.h"
#include "bake/round.h"
#include "base/map.h"
#include "builder/mesh.h"
#include "builder/meshopt.h"
#include "builder/vertices.h"

// The errors that are tried: this one, and its doubles. It is one pixel at a kilometre.
#define FINEST_ERROR_M 1.0
#define ERROR_COUNT 4U
#define ROUNDING_M 0.01
// A stand-in has at most this share of its cell's triangles.
#define TRIANGLE_SHARE 0.2
// It copies what placements share, so however large their meshes are they give it no more than this many.
#define MOST_COPIED_TRIANGLES 512.0
#define MOST_DRAWS 4096U // of one site

// ---- What a site shows from afar

typedef struct far_draw {
    const sb_mesh *mesh;
    sb_affine place;
} far_draw;

// Of an asset or a lone mesh.
typedef struct far_look {
    bool is_known, is_still;
    SB_ARRAY(far_draw) draws;
    double triangles;
    double settled_m, offset; // ranges change nothing beyond `settled_m` from points within `offset` of the origin
    const sb_mesh *coarse[ERROR_COUNT]; // made on demand
} far_look;

struct sb_far_looks {
    sb_arena *arena;
    const sb_scene *scene;
    const sb_asset *world;
    far_look *assets, *meshes;
};

static sb_alpha_mode alpha_of(const sb_scene *scene, uint32_t image) {
    sb_alpha_mode alpha = image == SB_NONE ? SB_ALPHA_OPAQUE : scene->images.at[image].alpha;
    return alpha == SB_ALPHA_AUTO ? SB_ALPHA_BLEND : alpha;
}

// Whether its faces may be drawn in any order, as part of any mesh.
static bool is_solid(const sb_scene *scene, uint32_t index) {
    const sb_material *material = &scene->materials.at[index];
    sb_alpha_mode texels = SB_MAX(alpha_of(scene, material->image), alpha_of(scene, material->night_image));
    return sb_material_alpha(material, texels) <= SB_ALPHA_MASK && material->glow_half_distance_m == 0 &&
           !material->spot && material->transmission == 0 && !material->variants.count;
}

static far_look *look_of_mesh(sb_far_looks *looks, uint32_t index) {
    far_look *look = &looks->meshes[index];
    const sb_mesh *mesh = &looks->scene->meshes.at[index];
    if (look->is_known)
        return look;
    *look = (far_look){.is_known = true,
                       .is_still = !sb_mesh_deforms(mesh) && !sb_mesh_has_vertex_alpha(mesh),
                       .triangles = (double)sb_mesh_triangles(mesh)};
    SB_EACH (const sb_part, part, mesh->parts)
        look->is_still &= part->primitive == SB_TRIANGLES && is_solid(looks->scene, part->material);
    SB_PUSH(looks->arena, &look->draws, (far_draw){mesh, SB_AFFINE_IDENTITY});
    return look;
}

static void add_look(sb_arena *arena, far_look *look, const far_look *inner, const sb_affine *place) {
    look->is_still &=
        inner->is_still && sb_affine_determinant(place) > 0 && look->draws.count + inner->draws.count <= MOST_DRAWS;
    if (!look->is_still)
        return;
    SB_EACH (const far_draw, draw, inner->draws)
        SB_PUSH(arena, &look->draws, (far_draw){draw->mesh, sb_affine_mul(place, &draw->place)});
    look->triangles += inner->triangles;
    look->settled_m = fmax(look->settled_m, inner->settled_m);
    look->offset = fmax(look->offset, sb_length(place->origin) + sb_affine_stretch(place) * inner->offset);
}

// The assets that it places are known already.
static far_look look_of_asset(sb_far_looks *looks, const sb_asset *asset) {
    far_look look = {.is_known = true, .is_still = !asset->drivers.count};
    if (!look.is_still)
        return look;
    sb_affine *places = SB_NEW(looks->arena, sb_affine, asset->nodes.count);
    bool *gone = SB_NEW(looks->arena, bool, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        places[n] = node->parent == SB_NONE ? node->rest : sb_affine_mul(&places[node->parent], &node->rest);
        gone[n] = node->hidden || node->far_m != 0 || (node->parent != SB_NONE && gone[node->parent]);
        look.is_still &= !node->facing;
        look.settled_m = fmax(look.settled_m, fmax(node->near_m, node->far_m));
        look.offset = fmax(look.offset, sb_length(places[n].origin));
        if (!gone[n] && node->mesh != SB_NONE)
            add_look(looks->arena, &look, look_of_mesh(looks, node->mesh), &places[n]);
    }
    SB_EACH (const sb_placement, placement, asset->placements) {
        look.is_still &= !placement->bindings.count && !placement->overrides.count;
        if (!gone[placement->node])
            add_look(looks->arena, &look, &looks->assets[placement->asset], &places[placement->node]);
    }
    return look;
}

sb_far_looks *sb_far_looks_of(sb_arena *scratch, const sb_scene *scene, uint32_t index) {
    sb_far_looks *looks = SB_NEW(scratch, sb_far_looks, 1);
    *looks = (sb_far_looks){scratch, scene, &scene->assets.at[index], SB_NEW(scratch, far_look, index),
                            SB_NEW(scratch, far_look, scene->meshes.count)};
    for (uint32_t a = 0; a < index; a++)
        looks->assets[a] = look_of_asset(looks, &scene->assets.at[a]);
    return looks;
}

static const sb_placement *placement_of(const sb_far_looks *looks, const sb_site *site) {
    return site->placement == SB_NONE ? NULL : &looks->world->placements.at[site->placement];
}

static far_look *look_of_site(sb_far_looks *looks, const sb_site *site) {
    const sb_placement *placement = placement_of(looks, site);
    return placement ? &looks->assets[placement->asset] : look_of_mesh(looks, looks->world->nodes.at[site->node].mesh);
}

bool sb_site_is_still(sb_far_looks *looks, const sb_site *site) {
    const sb_node *node = &looks->world->nodes.at[site->node];
    const sb_placement *placement = placement_of(looks, site);
    bool is = site->reach_m >= SB_ANY_DISTANCE && node->near_m == 0 && node->far_m == 0 &&
              sb_affine_determinant(&node->rest) > 0 && look_of_site(looks, site)->is_still;
    if (!placement)
        return is;
    SB_EACH (const sb_material_override, override, placement->overrides)
        is = is && is_solid(looks->scene, override->replacement);
    return is && !placement->bindings.count;
}

// ---- Vertex clustering

// Moves each vertex to the first one in its cube of a grid. The origin is the middle of a cube, so that a small object
// lies in just one.
static void snap_vertices(sb_arena *scratch, sb_mesh *mesh, double error) {
    double side = error / sqrt(3);
    sb_map firsts = {.arena = scratch};
    for (uint32_t v = 0; v < mesh->vertices.count; v++) {
        float *position = mesh->vertices.at[v].position;
        const double cube[] = {floor(position[0] / side + 0.5), floor(position[1] / side + 0.5),
                               floor(position[2] / side + 0.5)};
        uint32_t *first = sb_map_slot(&firsts, SB_KEY(cube));
        if (*first == SB_NONE)
            *first = v;
        else
            memcpy(position, mesh->vertices.at[*first].position, sizeof mesh->vertices.at->position);
    }
}

static bool has_collapsed(const sb_mesh *mesh, const uint32_t *corners) {
    for (int i = 0; i < 3; i++) {
        const float *a = mesh->vertices.at[corners[i]].position, *b = mesh->vertices.at[corners[(i + 1) % 3]].position;
        if (a[0] == b[0] && a[1] == b[1] && a[2] == b[2])
            return true;
    }
    return false;
}

static sb_mesh without_collapsed(sb_arena *arena, sb_arena *scratch, const sb_mesh *mesh) {
    sb_mesh kept = {.name = "", .vertices = mesh->vertices, .colors = mesh->colors, .streams = mesh->streams};
    SB_EACH (const sb_part, part, mesh->parts) {
        uint32_t before = kept.indices.count;
        for (uint32_t i = part->first_index; i < part->first_index + part->index_count; i += 3)
            if (!has_collapsed(mesh, mesh->indices.at + i))
                memcpy(SB_EXTEND(scratch, &kept.indices, 3), mesh->indices.at + i, 3 * sizeof(uint32_t));
        if (kept.indices.count > before)
            sb_mesh_close_part(scratch, &kept, SB_TRIANGLES, part->material);
    }
    return kept.indices.count ? sb_mesh_weld(arena, &kept, NULL) : (sb_mesh){0};
}

static double error_at(uint32_t step) {
    return ldexp(FINEST_ERROR_M, (int)step);
}

static const sb_mesh *coarse_mesh(const sb_far_looks *looks, far_look *look, uint32_t step) {
    if (look->coarse[step])
        return look->coarse[step];
    sb_arena *scratch = sb_arena_child(looks->arena);
    sb_mesh whole = {0};
    SB_EACH (const far_draw, draw, look->draws)
        sb_mesh_append(scratch, &whole, draw->mesh, &draw->place);
    snap_vertices(scratch, &whole, error_at(step));
    sb_mesh coarse = without_collapsed(looks->arena, scratch, &whole);
    sb_arena_free(scratch);
    return look->coarse[step] = sb_clone(looks->arena, &coarse, 1, sizeof coarse);
}

// ---- A cell

static double triangles_allowed(sb_far_looks *looks, const sb_sites *sites) {
    double shared = 0, own = 0;
    SB_EACH (const sb_site, site, *sites)
        *(site->placement == SB_NONE ? &own : &shared) += look_of_site(looks, site)->triangles * TRIANGLE_SHARE;
    return own + fmin(shared, MOST_COPIED_TRIANGLES);
}

static double triangles_at(sb_far_looks *looks, const sb_sites *sites, uint32_t step) {
    double triangles = 0;
    SB_EACH (const sb_site, site, *sites)
        triangles += (double)sb_mesh_triangles(coarse_mesh(looks, look_of_site(looks, site), step));
    return triangles;
}

// The finest step that is small enough, or ERROR_COUNT.
static uint32_t choose_step(sb_far_looks *looks, const sb_sites *sites) {
    double allowed = triangles_allowed(looks, sites);
    uint32_t step = ERROR_COUNT;
    while (step && triangles_at(looks, sites, step - 1) <= allowed)
        step--;
    return step;
}

static uint32_t material_on(const sb_placement *placement, uint32_t material) {
    for (uint32_t i = 0; placement && i < placement->overrides.count; i++)
        if (placement->overrides.at[i].material == material)
            return placement->overrides.at[i].replacement;
    return material;
}

static void merge_site(sb_arena *scratch, sb_far_looks *looks, const sb_site *site, uint32_t step, sb_stand_in *to) {
    far_look *look = look_of_site(looks, site);
    sb_affine place = looks->world->nodes.at[site->node].rest;
    place.origin = sb_sub(place.origin, to->origin);
    double stretch = sb_affine_stretch(&place);
    to->error_m = fmax(to->error_m, error_at(step) * stretch + ROUNDING_M);
    to->from_m = fmax(to->from_m, look->settled_m + look->offset * stretch);
    uint32_t first_part = to->mesh.parts.count;
    sb_mesh_append(scratch, &to->mesh, coarse_mesh(looks, look, step), &place);
    for (uint32_t i = first_part; i < to->mesh.parts.count; i++)
        to->mesh.parts.at[i].material = material_on(placement_of(looks, site), to->mesh.parts.at[i].material);
}

// A float holds a place within this distance to the rounding.
static bool fits_floats(const sb_box *bounds) {
    return sb_length(sb_sub(bounds->max, bounds->min)) * FLT_EPSILON < ROUNDING_M / 2;
}

void sb_add_stand_ins(sb_arena *arena, sb_far_looks *looks, sb_cutting *cutting) {
    const bool *none_blended = SB_NEW(looks->arena, bool, looks->scene->materials.count);
    for (uint32_t c = 0; c < cutting->cells.count; c++) {
        sb_sites sites = {.at = cutting->sites.at + cutting->cells.at[c].first, .count = cutting->cells.at[c].count};
        bool can = sites.at->is_still && fits_floats(&cutting->sights.at[c].bounds);
        uint32_t step = can ? choose_step(looks, &sites) : ERROR_COUNT;
        if (step == ERROR_COUNT)
            continue;
        sb_arena *scratch = sb_arena_child(looks->arena);
        sb_stand_in made = {.cell = c, .mesh.name = "stand-in", .origin = sites.at->origin};
        SB_EACH (const sb_site, site, sites)
            merge_site(scratch, looks, site, step, &made);
        sb_mesh_round(scratch, &made.mesh, ROUNDING_M / 2);
        sb_group_mesh_parts(scratch, &made.mesh, none_blended);
        made.mesh = sb_mesh_weld(arena, &made.mesh, NULL);
        SB_PUSH(arena, &cutting->stand_ins, made);
        sb_arena_free(scratch);
    }
}
