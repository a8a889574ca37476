#include "formats/openbve/common/patches.h"

#include "formats/openbve/common/polygons.h"
#include "image/image.h"

enum { MOST_VERTICES = 65536 }; // OpenBVE 1.13 refuses a larger index

sb_bve_pieces sb_bve_pieces_of_still(sb_bve_output *output) {
    const sb_asset *asset = sb_scene_main(output->exporter->scene);
    sb_affine *world = SB_NEW(output->arena, sb_affine, asset->nodes.count);
    sb_bve_pieces pieces = {0};
    for (uint32_t i = 0; i < asset->nodes.count; i++) {
        const sb_node *node = &asset->nodes.at[i];
        world[i] = node->parent == SB_NONE ? node->rest : sb_affine_mul(&world[node->parent], &node->rest);
        if (node->mesh != SB_NONE)
            SB_PUSH(output->arena, &pieces,
                    (sb_bve_piece){node->name, node->mesh, NULL, world[i], node->inside_out, {1, 1, 1, 1}, 1});
        if (node->facing)
            SB_BVE_LOSE(output, SB_DIAG_DROPPED, node->name, "billboard",
                        "only an animated object can face the camera");
    }
    SB_EACH (const sb_view, view, asset->views)
        SB_BVE_LOSE(output, SB_DIAG_DROPPED, asset->nodes.at[view->node].name, "view", "an object has no viewpoints");
    return pieces;
}

// Emulates an unlit material: the colour becomes emission, on a surface that is black unless the emission is already
// white, so that light adds nothing.
static void turn_into_emission(sb_material *m) {
    bool saturated = true;
    for (size_t i = 0; i < 3; i++) {
        m->emissive[i] = SB_MIN(m->emissive[i] + m->color[i], 1);
        saturated &= m->emissive[i] == 1;
    }
    if (!saturated)
        m->color[0] = m->color[1] = m->color[2] = 0;
    m->unlit = false;
}

static sb_material as_drawn(sb_material m, const sb_bve_piece *piece) {
    if (m.alpha_mode == SB_ALPHA_OPAQUE || m.alpha_mode == SB_ALPHA_MASK)
        m.color[3] = 1;
    for (size_t i = 0; i < 4; i++)
        m.color[i] = (float)sb_clamp(m.color[i] * piece->color[i], 0, 1);
    for (size_t i = 0; i < 3; i++)
        m.emissive[i] = (float)sb_clamp(m.emissive[i] * piece->emission, 0, 1);
    if (m.unlit)
        turn_into_emission(&m);
    return m;
}

typedef struct cutter {
    sb_arena *arena;
    const sb_bve_piece *piece;
    const sb_mesh *mesh;
    bool moves;
    sb_bve_patch patch;
    uint32_t *numbers;  // for each vertex of the mesh, its index in the patch plus 1, or 0
    sb_indices sources; // by vertex of the patch
} cutter;

// Rounds away noise: a rotation leaves 6e-17 where it means 0.
static sb_vec3 rounded(sb_vec3 v, double steps) {
    return (sb_vec3){rint(v.x * steps) / steps, rint(v.y * steps) / steps, rint(v.z * steps) / steps};
}

static void add_corner(cutter *c, uint32_t index) {
    if (!c->numbers[index]) {
        const sb_vertex *from = &c->mesh->vertices.at[index];
        sb_vec3 position = sb_vec3_load(from->position), normal = sb_vec3_load(from->normal);
        if (c->moves) {
            position = rounded(sb_affine_point(&c->piece->transform, position), 1e9);
            normal = sb_affine_normal(&c->piece->transform, normal);
        }
        sb_bve_vertex vertex = {
            .position = sb_bve_flip(position),
            .normal = sb_bve_flip(rounded(normal, 1e6)),
            .uv = {from->uv[0] + c->piece->uv_offset[0], from->uv[1] + c->piece->uv_offset[1]},
            .color = c->patch.has_colors ? c->mesh->colors.at[index] : (sb_rgba){255, 255, 255, 255},
        };
        c->numbers[index] = SB_PUSH(c->arena, &c->patch.vertices, vertex) + 1;
        SB_PUSH(c->arena, &c->sources, index);
    }
    SB_PUSH(c->arena, &c->patch.corners, c->numbers[index] - 1);
}

// Fills the patch with triangles from `first` on, and returns the index after the last that fits.
static uint32_t cut(cutter *c, uint32_t first, uint32_t end) {
    SB_EACH (const uint32_t, source, c->sources)
        c->numbers[*source] = 0;
    c->sources.count = c->patch.vertices.count = c->patch.corners.count = 0;
    bool turned_back = sb_affine_determinant(&c->piece->transform) < 0 && !c->piece->inside_out;
    for (; first < end && c->patch.vertices.count + 3 <= MOST_VERTICES; first += 3) {
        const uint32_t *triangle = &c->mesh->indices.at[first];
        add_corner(c, triangle[0]);
        add_corner(c, triangle[turned_back ? 1 : 2]);
        add_corner(c, triangle[turned_back ? 2 : 1]);
    }
    return first;
}

static bool may_blend(const sb_scene *scene, const sb_material *m) {
    sb_image_info info;
    if (m->color[3] < 1 || m->glow_half_distance_m > 0 || m->alpha_mode != SB_ALPHA_AUTO)
        return m->alpha_mode != SB_ALPHA_OPAQUE && m->alpha_mode != SB_ALPHA_MASK;
    return m->image != SB_NONE && !sb_image_inspect(scene->images.at[m->image].data, &info) && info.may_have_alpha;
}

typedef enum part_filter { ALL_PARTS, OPAQUE_PARTS, BLENDED_PARTS } part_filter;

typedef struct patch_walk {
    sb_bve_output *output;
    void (*print)(void *context, sb_bve_patch *patch);
    void *context;
} patch_walk;

static void walk_piece(const patch_walk *walk, const sb_bve_piece *piece, part_filter filter) {
    const sb_scene *scene = walk->output->exporter->scene;
    const sb_mesh *mesh = &scene->meshes.at[piece->mesh];
    cutter c = {.arena = sb_arena_child(walk->output->arena),
                .piece = piece,
                .mesh = mesh,
                .moves = !sb_affine_is_identity(&piece->transform),
                .patch = {.node = piece->node, .has_colors = mesh->colors.count != 0}};
    c.numbers = SB_NEW(c.arena, uint32_t, mesh->vertices.count);
    for (uint32_t i = 0; i < mesh->parts.count; i++) {
        const sb_part *part = &mesh->parts.at[i];
        sb_material material =
            as_drawn(scene->materials.at[piece->materials ? piece->materials[i] : part->material], piece);
        if (filter != ALL_PARTS && may_blend(scene, &material) != (filter == BLENDED_PARTS))
            continue;
        if (part->primitive != SB_TRIANGLES) {
            const char *what = part->primitive == SB_LINES ? "lines" : "points";
            SB_BVE_LOSE(walk->output, SB_DIAG_DROPPED, piece->node, what,
                        "OpenBVE draws only faces; the %s are left out", what);
            continue;
        }
        for (uint32_t at = part->first_index, end = at + part->index_count; at < end;) {
            c.patch.material = material;
            at = cut(&c, at, end);
            walk->print(walk->context, &c.patch);
        }
    }
    sb_arena_free(c.arena);
}

// Of opaque faces in one plane, OpenBVE shows those of the later object, but within one file the earlier.
void sb_bve_each_patch(sb_bve_output *output, const sb_bve_pieces *pieces,
                       void (*print)(void *context, sb_bve_patch *patch), void *context) {
    const patch_walk walk = {.output = output, .print = print, .context = context};
    bool merges = pieces->count > 1;
    for (uint32_t i = pieces->count; merges && i--;)
        walk_piece(&walk, &pieces->at[i], OPAQUE_PARTS);
    SB_EACH (const sb_bve_piece, piece, *pieces)
        walk_piece(&walk, piece, merges ? BLENDED_PARTS : ALL_PARTS);
}
