#include "bake/draw_batches.h"

#include "bake/planes.h"
#include "image/image.h"

static bool plane_of(const sb_mesh *mesh, uint32_t first_index, const sb_affine *place, sb_plane *plane) {
    sb_vec3 corners[3];
    for (uint32_t i = 0; i < 3; i++)
        corners[i] =
            sb_affine_point(place, sb_vec3_load(mesh->vertices.at[mesh->indices.at[first_index + i]].position));
    return sb_plane_of(corners, plane);
}

// Whether a batch after `batch` may have a face in one of the part's planes.
static bool meets_later_batch(const sb_draw_batches *batches, uint32_t batch, const sb_mesh *mesh, const sb_part *part,
                              const sb_affine *place) {
    if (part->primitive != SB_TRIANGLES)
        return true;
    for (uint32_t i = 0; i < part->index_count; i += 3) {
        sb_plane plane;
        sb_plane_cell cells[SB_MOST_NEARBY_CELLS];
        uint32_t count =
            plane_of(mesh, part->first_index + i, place, &plane) ? sb_plane_nearby_cells(&plane, cells) : 0;
        while (count--) {
            uint32_t last = sb_map_get(&batches->planes, SB_KEY(cells[count]));
            if (last != SB_NONE && last > batch)
                return true;
        }
    }
    return false;
}

static void file_planes(sb_draw_batches *batches, uint32_t batch, const sb_mesh *mesh, const sb_part *part,
                        const sb_affine *place) {
    if (part->primitive != SB_TRIANGLES) {
        batches->floor = SB_MAX(batches->floor, batch);
        return;
    }
    for (uint32_t i = 0; i < part->index_count; i += 3) {
        sb_plane plane;
        if (!plane_of(mesh, part->first_index + i, place, &plane))
            continue;
        sb_plane_cell cell = sb_plane_cell_of(&plane);
        sb_map_put(&batches->planes, SB_KEY(cell), batch);
    }
}

uint32_t sb_draw_batches_add(sb_draw_batches *batches, sb_str kind, const sb_mesh *mesh, const sb_part *parts,
                             uint32_t count, const sb_affine *place) {
    uint32_t batch = kind.size ? sb_map_get(&batches->kinds, kind) : SB_NONE;
    bool joins = batch != SB_NONE && batch >= batches->floor;
    for (uint32_t i = 0; i < count && joins && batch + 1 < batches->count; i++)
        joins = !meets_later_batch(batches, batch, mesh, &parts[i], place);
    if (!joins)
        batch = batches->count++;
    if (kind.size)
        sb_map_put(&batches->kinds, kind, batch);
    // No draw can move before the first batch, so its planes need not be recorded.
    for (uint32_t i = 0; i < count && batch > 0; i++)
        file_planes(batches, batch, mesh, &parts[i], place);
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
        blended[m] = mode == SB_ALPHA_BLEND || mode == SB_ALPHA_ADD || material->glow_half_distance_m > 0 ||
                     material->spot || material->transmission > 0;
    }
    for (uint32_t m = 0; m < scene->materials.count; m++)
        SB_EACH (const sb_variant, variant, scene->materials.at[m].variants)
            blended[m] |= blended[variant->material];
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_placement, placement, asset->placements) {
            SB_EACH (const sb_material_override, override, placement->overrides)
                blended[override->material] |= blended[override->replacement];
        }
    }
    return blended;
}
