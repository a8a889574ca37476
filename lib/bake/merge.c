// Nodes that never move against each other, and always show together, hand their meshes to the first of them.
// Every node stays, with its name and its place, and the first says in the metadata `joined` whose meshes it holds.
#include "bake/draw_batches.h"
#include "bake/passes.h"
#include "base/hash.h"
#include "builder/mesh.h"
#include "scene/roles.h"

// The triangles of one asset that are looked at, with a mesh counted as often as it is used.
#define MOST_TRIANGLES 4000000U
#define LARGE_MESH_VERTICES 64U
#define MOST_GUESTS_NAMED 3U

// Nodes of one kin are rigid against each other, and are shown, tinted and shifted alike.
typedef struct kin {
    double near_m, far_m;
    uint32_t anchor; // the nearest node, from here up, that does anything; or SB_NONE
    uint32_t inside_out;
} kin;

typedef struct placed {
    kin kin;
    sb_affine in_anchor, at_rest;
    bool driven, mesh_driven, pointed_at;
} placed;

typedef struct batch {
    uint32_t host;
    uint32_t guests; // once there is one, the host's mesh is its own to add to
    const char *guest_names;
} batch;

typedef struct merger {
    sb_scene *scene;
    const bool *blended; // by material
    uint32_t *uses;      // by mesh
    double tolerance_m;
} merger;

// The player feeds the input `hover.NODE` by whose mesh is under the pointer, so such a node shares none with others.
static void find_pointed_at(sb_arena *scratch, const sb_asset *asset, placed *nodes) {
    sb_map names = {.arena = scratch, .ignore_case = true};
    SB_EACH (const sb_signal, signal, asset->signals)
        if (signal->role == SB_ROLE_HOVER)
            sb_map_put(&names, sb_role_target(sb_str_of(signal->name)), 1);
    for (uint32_t n = 0; names.count && n < asset->nodes.count; n++)
        nodes[n].pointed_at = sb_map_get(&names, sb_str_of(asset->nodes.at[n].name)) != SB_NONE;
}

static placed *place_nodes(sb_arena *scratch, const sb_asset *asset) {
    placed *nodes = SB_NEW(scratch, placed, asset->nodes.count);
    find_pointed_at(scratch, asset, nodes);
    SB_EACH (const sb_driver, driver, asset->drivers) {
        const sb_channel_info *channel = &sb_channels[driver->channel];
        if (channel->inherited)
            nodes[driver->node].driven = true;
        else if (channel->kind != SB_AFFECTS_SOUND && channel->kind != SB_AFFECTS_SIGNAL)
            nodes[driver->node].mesh_driven = true;
    }
    const placed root = {{.far_m = INFINITY, .anchor = SB_NONE}, SB_AFFINE_IDENTITY, SB_AFFINE_IDENTITY};
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        const placed *parent = node->parent == SB_NONE ? &root : &nodes[node->parent];
        placed *p = &nodes[n];
        p->at_rest = sb_affine_mul(&parent->at_rest, &node->rest);
        p->in_anchor = sb_affine_mul(&parent->in_anchor, &node->rest);
        p->kin = (kin){fmax(parent->kin.near_m, node->near_m),
                       fmin(parent->kin.far_m, node->far_m > 0 ? node->far_m : INFINITY), parent->kin.anchor,
                       node->inside_out};
        if (p->driven || p->pointed_at || node->hidden || node->state != SB_NONE || node->own_distance ||
            node->facing) {
            p->kin = (kin){0, INFINITY, n, node->inside_out};
            p->in_anchor = SB_AFFINE_IDENTITY;
        }
    }
    return nodes;
}

// A mesh that is used twice is smaller apart, and what is blended is sorted by its own place.
static bool may_merge(const merger *m, const sb_node *node, const placed *p) {
    if (node->mesh == SB_NONE || m->uses[node->mesh] > 1 || p->mesh_driven)
        return false;
    const sb_mesh *mesh = &m->scene->meshes.at[node->mesh];
    SB_EACH (const sb_part, part, mesh->parts) {
        if (m->blended[part->material] || part->primitive != SB_TRIANGLES)
            return false;
    }
    SB_EACH (const sb_rgba, color, mesh->colors) {
        if (color->a < 255)
            return false;
    }
    return true;
}

static void pad_colors(sb_arena *arena, sb_mesh *mesh) {
    while (mesh->colors.count < mesh->vertices.count)
        SB_PUSH(arena, &mesh->colors, (sb_rgba){255, 255, 255, 255});
}

static void append(sb_arena *arena, sb_mesh *to, const sb_mesh *from, const sb_affine *transform) {
    if (from->colors.count)
        pad_colors(arena, to);
    SB_EACH (const sb_rgba, color, from->colors)
        SB_PUSH(arena, &to->colors, *color);
    SB_EACH (const sb_part, part, from->parts) {
        SB_PUSH(arena, &to->parts, (sb_part){part->primitive, part->material, to->indices.count, part->index_count});
        for (uint32_t i = 0; i < part->index_count; i++)
            SB_PUSH(arena, &to->indices, to->vertices.count + from->indices.at[part->first_index + i]);
    }
    SB_EACH (const sb_vertex, vertex, from->vertices) {
        sb_vertex moved = *vertex;
        sb_vec3_store(moved.position, sb_affine_point(transform, sb_vec3_load(vertex->position)));
        sb_vec3_store(moved.normal, sb_affine_normal(transform, sb_vec3_load(vertex->normal)));
        SB_PUSH(arena, &to->vertices, moved);
    }
    if (to->colors.count)
        pad_colors(arena, to);
}

// The way from a node to its host, unless that mirrors or is so long that floats could not hold the result.
static bool way_to_host(const merger *m, const placed *node, const sb_mesh *mesh, const placed *host,
                        double host_stretch, sb_affine *way) {
    sb_affine inverse;
    if (!sb_affine_invert(&host->in_anchor, &inverse))
        return false;
    *way = sb_affine_mul(&inverse, &node->in_anchor);
    double furthest_m = (sb_length(way->origin) + sb_affine_stretch(way) * sb_mesh_radius(mesh)) * host_stretch;
    return sb_affine_determinant(way) > 0 && furthest_m * 0x1p-24 <= m->tolerance_m / 8;
}

static void hand_over(merger *m, sb_asset *asset, batch *to, uint32_t node, const sb_affine *way) {
    sb_scene *scene = m->scene;
    sb_mesh *whole = &scene->meshes.at[asset->nodes.at[to->host].mesh];
    if (!to->guests) {
        sb_mesh first = *whole;
        *whole = (sb_mesh){.name = first.name};
        append(scene->arena, whole, &first, &SB_AFFINE_IDENTITY);
    }
    append(scene->arena, whole, &scene->meshes.at[asset->nodes.at[node].mesh], way);
    asset->nodes.at[node].mesh = SB_NONE;
    const char *name = asset->nodes.at[node].name;
    if (++to->guests <= MOST_GUESTS_NAMED)
        to->guest_names = to->guest_names ? sb_sprintf(scene->arena, "%s, %s", to->guest_names, name) : name;
}

static void note_guests(sb_arena *arena, sb_node *host, const batch *joined) {
    const char *names = joined->guest_names;
    if (joined->guests > MOST_GUESTS_NAMED)
        names = sb_sprintf(arena, "%s and %u more", names, joined->guests - MOST_GUESTS_NAMED);
    SB_UNSHARE(arena, &host->metadata);
    sb_metadata_add(arena, &host->metadata, "joined", names);
}

// The nodes from `first` to `last` are all that can merge or stand between two that do. Returns false if there are
// none.
static bool find_span(sb_arena *scratch, const bool *mergeable, const placed *nodes, uint32_t count, uint32_t *first,
                      uint32_t *last) {
    sb_map eldest = {.arena = scratch};
    *first = SB_NONE;
    for (uint32_t n = 0; n < count; n++) {
        if (!mergeable[n])
            continue;
        uint32_t *slot = sb_map_slot(&eldest, SB_KEY(nodes[n].kin));
        if (*slot == SB_NONE) {
            *slot = n;
        } else {
            *first = SB_MIN(*first, *slot);
            *last = n;
        }
    }
    return *first != SB_NONE;
}

static void merge_asset(merger *m, sb_arena *scratch, sb_asset *asset, const sb_reach *reach) {
    const placed *nodes = place_nodes(scratch, asset);
    bool *mergeable = SB_NEW(scratch, bool, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        mergeable[n] = may_merge(m, &asset->nodes.at[n], &nodes[n]);
    uint32_t first, last = 0;
    if (!find_span(scratch, mergeable, nodes, asset->nodes.count, &first, &last))
        return;

    sb_draw_batches layers = sb_draw_batches_begin(scratch);
    SB_ARRAY(batch) batches = {0};
    uint64_t triangles = 0;
    for (uint32_t n = first; n <= last && triangles < MOST_TRIANGLES; n++) {
        if (asset->nodes.at[n].mesh == SB_NONE)
            continue;
        const sb_mesh *mesh = &m->scene->meshes.at[asset->nodes.at[n].mesh];
        triangles += mesh->parts.count + mesh->indices.count / 3;
        sb_str kind = mergeable[n] ? SB_KEY(nodes[n].kin) : SB_STR("");
        uint32_t b = sb_draw_batches_add(&layers, kind, mesh, mesh->parts.at, mesh->parts.count, &nodes[n].at_rest);
        sb_affine way;
        if (b < batches.count) {
            uint32_t host = batches.at[b].host;
            if (way_to_host(m, &nodes[n], mesh, &nodes[host], reach[host].stretch, &way)) {
                hand_over(m, asset, &batches.at[b], n, &way);
                continue;
            }
            sb_draw_batches_add(&layers, SB_STR(""), mesh, mesh->parts.at, mesh->parts.count, &nodes[n].at_rest);
        }
        SB_PUSH(scratch, &batches, (batch){.host = n});
    }
    SB_EACH (const batch, joined, batches)
        if (joined->guests)
            note_guests(m->scene->arena, &asset->nodes.at[joined->host], joined);
}

// A package stores equal vertices once, so a large mesh that another repeats counts as used twice.
static uint32_t *count_uses(sb_arena *scratch, const sb_scene *scene) {
    uint32_t *uses = SB_NEW(scratch, uint32_t, scene->meshes.count);
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_node, node, asset->nodes) {
            if (node->mesh != SB_NONE)
                uses[node->mesh]++;
        }
    }
    sb_map firsts = {.arena = scratch};
    for (uint32_t m = 0; m < scene->meshes.count; m++) {
        const sb_mesh *mesh = &scene->meshes.at[m];
        if (mesh->vertices.count < LARGE_MESH_VERTICES)
            continue;
        sb_digest digest = sb_digest_of(mesh->vertices.at, mesh->vertices.count * sizeof(sb_vertex));
        uint32_t *first = sb_map_slot(&firsts, SB_KEY(digest));
        if (*first == SB_NONE)
            *first = m;
        else
            uses[m] = uses[*first] = 2;
    }
    return uses;
}

void sb_merge_nodes(sb_scene *scene, sb_reach *const *reach, double tolerance_m) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    merger m = {scene, sb_blended_materials(scratch, scene), count_uses(scratch, scene), tolerance_m};
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        sb_arena *own = sb_arena_child(scratch);
        merge_asset(&m, own, &scene->assets.at[a], reach[a]);
        sb_arena_free(own);
    }
    sb_arena_free(scratch);
}
