#include "bake/draw_batches.h"

#include "image/image.h"

// Planes are filed in cells of a grid over their normal and their offset in metres. One that lies within NEAR of the
// next cell is looked for there too.
#define CELLS_PER_UNIT 64
#define NEAR 5e-4

typedef struct plane {
    double at[4];
} plane;

static bool plane_of(const sb_mesh *mesh, const uint32_t *corners, const sb_affine *place, plane *out) {
    sb_vec3 p[3];
    for (int i = 0; i < 3; i++)
        p[i] = sb_affine_point(place, sb_vec3_load(mesh->vertices.at[corners[i]].position));
    sb_vec3 normal = sb_unit_or(sb_cross(sb_sub(p[1], p[0]), sb_sub(p[2], p[0])), (sb_vec3){0});
    *out = (plane){{normal.x, normal.y, normal.z, sb_dot(normal, p[0])}};
    return sb_dot(normal, normal) > 0;
}

// The odd shift keeps planes at round numbers away from the cells' walls.
static int32_t cell_of(double coordinate) {
    return (int32_t)sb_clamp(floor(coordinate * CELLS_PER_UNIT + 0.4142), INT32_MIN, INT32_MAX);
}

// `side` is -1 for faces that look the other way, which show if they are double-sided.
static uint32_t last_batch_in(const sb_draw_batches *layers, const plane *p, double side) {
    int32_t low[4];
    uint32_t straddles = 0, last = 0;
    for (int i = 0; i < 4; i++) {
        low[i] = cell_of(side * p->at[i] - NEAR);
        straddles |= (uint32_t)(cell_of(side * p->at[i] + NEAR) != low[i]) << i;
    }
    for (uint32_t above = straddles;; above = (above - 1) & straddles) {
        int32_t cell[4];
        for (int i = 0; i < 4; i++)
            cell[i] = low[i] + (int32_t)(above >> i & 1);
        uint32_t batch = sb_map_get(&layers->planes, SB_KEY(cell));
        last = batch != SB_NONE && batch > last ? batch : last;
        if (!above)
            return last;
    }
}

static bool crosses(const sb_draw_batches *layers, uint32_t batch, const sb_mesh *mesh, const sb_part *part,
                    const sb_affine *place) {
    if (part->primitive != SB_TRIANGLES)
        return true;
    plane p;
    for (uint32_t i = 0; i < part->index_count; i += 3) {
        if (plane_of(mesh, &mesh->indices.at[part->first_index + i], place, &p) &&
            (last_batch_in(layers, &p, 1) > batch || last_batch_in(layers, &p, -1) > batch))
            return true;
    }
    return false;
}

static void file_planes(sb_draw_batches *layers, uint32_t batch, const sb_mesh *mesh, const sb_part *part,
                        const sb_affine *place) {
    if (part->primitive != SB_TRIANGLES) {
        layers->floor = SB_MAX(layers->floor, batch);
        return;
    }
    plane p;
    for (uint32_t i = 0; i < part->index_count; i += 3) {
        if (!plane_of(mesh, &mesh->indices.at[part->first_index + i], place, &p))
            continue;
        const int32_t cell[4] = {cell_of(p.at[0]), cell_of(p.at[1]), cell_of(p.at[2]), cell_of(p.at[3])};
        sb_map_put(&layers->planes, SB_KEY(cell), batch);
    }
}

uint32_t sb_draw_batches_add(sb_draw_batches *layers, sb_str kind, const sb_mesh *mesh, const sb_part *parts,
                             uint32_t count, const sb_affine *place) {
    uint32_t batch = kind.size ? sb_map_get(&layers->batches, kind) : SB_NONE;
    bool joins = batch != SB_NONE && batch >= layers->floor;
    for (uint32_t i = 0; i < count && joins && batch + 1 < layers->count; i++)
        joins = !crosses(layers, batch, mesh, &parts[i], place);
    if (!joins)
        batch = layers->count++;
    if (kind.size)
        sb_map_put(&layers->batches, kind, batch);
    // Nothing can be drawn before the first batch, so its planes are never in the way.
    for (uint32_t i = 0; i < count && batch > 0; i++)
        file_planes(layers, batch, mesh, &parts[i], place);
    return batch;
}

static bool may_have_alpha(const sb_scene *scene, uint32_t image) {
    sb_image_info info;
    return image != SB_NONE && (sb_image_inspect(scene->images.at[image].data, &info) || info.may_have_alpha);
}

bool *sb_blended_materials(sb_arena *arena, const sb_scene *scene) {
    bool *blended = SB_NEW(arena, bool, scene->materials.count);
    for (uint32_t m = 0; m < scene->materials.count; m++) {
        const sb_material *material = &scene->materials.at[m];
        bool alpha = may_have_alpha(scene, material->image) || may_have_alpha(scene, material->night_image);
        sb_alpha_mode mode = sb_material_alpha(material, alpha ? SB_ALPHA_BLEND : SB_ALPHA_OPAQUE);
        blended[m] =
            mode == SB_ALPHA_BLEND || mode == SB_ALPHA_ADD || material->glow_half_distance_m > 0 || material->spot;
    }
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_placement, placement, asset->placements) {
            SB_EACH (const sb_material_override, override, placement->overrides)
                blended[override->material] |= blended[override->replacement];
        }
    }
    return blended;
}
