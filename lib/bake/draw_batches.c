#include "bake/draw_batches.h"

#include "bake/planes.h"
#include "image/image.h"

#define TOUCHING_M 1e-4F

static bool plane_of(const sb_mesh *mesh, uint32_t first_index, const sb_affine *place, sb_plane *plane,
                     sb_plane_use *use) {
    sb_vec3 corners[3];
    sb_box box = SB_BOX_EMPTY;
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] =
            sb_affine_point(place, sb_vec3_load(mesh->vertices.at[mesh->indices.at[first_index + i]].position));
        sb_box_add(&box, corners[i]);
    }
    sb_vec3_store(use->min, box.min);
    sb_vec3_store(use->max, box.max);
    return sb_plane_of(corners, plane);
}

// Faces in one plane have an area in common only if their boxes overlap along two axes.
static bool may_overlap(const sb_plane_use *a, const sb_plane_use *b) {
    int axes = 0;
    for (int i = 0; i < 3; i++) {
        float common_m = fminf(a->max[i], b->max[i]) - fmaxf(a->min[i], b->min[i]);
        if (common_m < -TOUCHING_M)
            return false;
        axes += common_m > TOUCHING_M;
    }
    return axes >= 2;
}

// Within one material the later face is on top, in one mesh as in two.
static bool may_swap(const sb_plane_use *a, const sb_plane_use *b) {
    return a->batch == b->batch && a->material != b->material && may_overlap(a, b);
}

// Whether the part must be drawn after `batch` because of a face in one of its planes.
static bool must_come_later(const sb_draw_batches *batches, uint32_t batch, const sb_mesh *mesh, const sb_part *part,
                            const sb_affine *place) {
    if (part->primitive != SB_TRIANGLES)
        return true;
    for (uint32_t i = 0; i < part->index_count; i += 3) {
        sb_plane plane;
        sb_plane_use own = {.batch = batch, .material = part->material};
        sb_plane_cell cells[SB_MOST_NEARBY_CELLS];
        uint32_t count =
            plane_of(mesh, part->first_index + i, place, &plane, &own) ? sb_plane_nearby_cells(&plane, cells) : 0;
        while (count--) {
            uint32_t found = sb_map_get(&batches->planes, SB_KEY(cells[count]));
            const sb_plane_use *last = found == SB_NONE ? NULL : &batches->uses.at[found];
            if (last && (last->batch > batch || (batches->keeps_layers_apart && may_swap(last, &own))))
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
        sb_plane_use own = {.batch = batch, .material = part->material};
        if (!plane_of(mesh, part->first_index + i, place, &plane, &own))
            continue;
        sb_plane_cell cell = sb_plane_cell_of(&plane);
        uint32_t *slot = sb_map_slot(&batches->planes, SB_KEY(cell));
        if (*slot == SB_NONE)
            *slot = SB_PUSH(batches->planes.arena, &batches->uses, own);
        sb_plane_use *last = &batches->uses.at[*slot];
        for (int axis = 0; axis < 3 && last->batch == batch; axis++) {
            own.min[axis] = fminf(own.min[axis], last->min[axis]);
            own.max[axis] = fmaxf(own.max[axis], last->max[axis]);
        }
        own.material = last->batch == batch && last->material != own.material ? SB_NONE : own.material;
        *last = own;
    }
}

// Whether one of the parts may cover another. Which shows depends on the order of the mesh's materials.
static bool has_layers(sb_arena *arena, const sb_mesh *mesh, const sb_part *parts, uint32_t count) {
    sb_draw_batches own = sb_draw_batches_begin(sb_arena_child(arena));
    own.keeps_layers_apart = true;
    bool layered = false;
    for (uint32_t i = 1; i < count && !layered; i++) {
        file_planes(&own, 0, mesh, &parts[i - 1], &SB_AFFINE_IDENTITY);
        layered = must_come_later(&own, 0, mesh, &parts[i], &SB_AFFINE_IDENTITY);
    }
    sb_arena_free(own.planes.arena);
    return layered;
}

uint32_t sb_draw_batches_add(sb_draw_batches *batches, sb_str kind, const sb_mesh *mesh, const sb_part *parts,
                             uint32_t count, const sb_affine *place) {
    uint32_t batch = kind.size ? sb_map_get(&batches->kinds, kind) : SB_NONE;
    bool joins = batch != SB_NONE && batch >= batches->floor;
    for (uint32_t i = 0; i < count && joins && (batches->keeps_layers_apart || batch + 1 < batches->count); i++)
        joins = !must_come_later(batches, batch, mesh, &parts[i], place);
    if (!joins || (batches->keeps_layers_apart && has_layers(batches->planes.arena, mesh, parts, count)))
        batch = batches->count++;
    if (kind.size)
        sb_map_put(&batches->kinds, kind, batch);
    // No draw can move before the first batch, so its planes need not be recorded.
    for (uint32_t i = 0; i < count && (batches->keeps_layers_apart || batch > 0); i++)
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
