#include "formats/railway/tiles.h"

#include "base/map.h"
#include "builder/mesh.h"

#define TILE_M 250.0
#define LARGEST_WHOLE_M 600.0
#define NEAR_ORIGIN_M 50.0

typedef struct cutter {
    sb_scene *scene;
    sb_arena *scratch;
    sb_mesh whole;
    const sb_affine *transform;
    sb_tiles tiles;
    sb_map squares;  // to a tile
    sb_map vertices; // a tile and a vertex of the whole, to the tile's own
} cutter;

static sb_box box_of(const sb_mesh *mesh, const sb_affine *transform) {
    sb_box own = sb_mesh_box(mesh), box = SB_BOX_EMPTY;
    sb_box_add_box(&box, &own, transform);
    return box;
}

static sb_vec3 middle_of(const sb_box *box) {
    sb_vec3 middle = sb_lerp(box->min, box->max, 0.5);
    return sb_length(middle) > NEAR_ORIGIN_M && !sb_box_is_empty(box)
               ? (sb_vec3){rint(middle.x), rint(middle.y), rint(middle.z)}
               : (sb_vec3){0, 0, 0};
}

static uint32_t tile_for(cutter *c, const uint32_t *corners, uint32_t count) {
    sb_vec3 sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = sb_add(sum, sb_affine_point(c->transform, sb_vec3_load(c->whole.vertices.at[corners[i]].position)));
    const double square[] = {floor(sum.x / count / TILE_M) + 0.0, floor(sum.z / count / TILE_M) + 0.0};
    uint32_t *tile = sb_map_slot(&c->squares, SB_KEY(square));
    if (*tile == SB_NONE) {
        uint32_t mesh = SB_PUSH(c->scene->arena, &c->scene->meshes, (sb_mesh){.name = c->whole.name});
        *tile = SB_PUSH(c->scene->arena, &c->tiles, (sb_tile_of_mesh){.mesh = mesh});
    }
    return *tile;
}

static void add_corner(cutter *c, uint32_t tile, uint32_t vertex) {
    sb_arena *arena = c->scene->arena;
    sb_mesh *mesh = &c->scene->meshes.at[c->tiles.at[tile].mesh];
    const uint32_t key[] = {tile, vertex};
    uint32_t *own = sb_map_slot(&c->vertices, SB_KEY(key));
    if (*own == SB_NONE) {
        *own = SB_PUSH(arena, &mesh->vertices, c->whole.vertices.at[vertex]);
        if (c->whole.colors.count)
            SB_PUSH(arena, &mesh->colors, c->whole.colors.at[vertex]);
    }
    SB_PUSH(arena, &mesh->indices, *own);
}

static void cut_part(cutter *c, const sb_part *part) {
    uint32_t count = part->primitive == SB_TRIANGLES ? 3 : part->primitive == SB_LINES ? 2 : 1;
    for (uint32_t i = 0; i + count <= part->index_count; i += count) {
        const uint32_t *corners = &c->whole.indices.at[part->first_index + i];
        uint32_t tile = tile_for(c, corners, count);
        for (uint32_t k = 0; k < count; k++)
            add_corner(c, tile, corners[k]);
        sb_mesh_close_part(c->scene->arena, &c->scene->meshes.at[c->tiles.at[tile].mesh], part->primitive,
                           part->material);
    }
}

sb_tiles sb_cut_into_tiles(sb_scene *scene, uint32_t mesh, const sb_affine *transform) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    cutter c = {scene, scratch, scene->meshes.at[mesh], transform, .squares.arena = scratch, .vertices.arena = scratch};
    sb_box box = box_of(&c.whole, transform);
    if (fmax(box.max.x - box.min.x, box.max.z - box.min.z) > LARGEST_WHOLE_M) {
        SB_EACH (const sb_part, part, c.whole.parts)
            cut_part(&c, part);
    } else {
        SB_PUSH(scene->arena, &c.tiles, (sb_tile_of_mesh){.mesh = mesh});
    }
    SB_EACH (sb_tile_of_mesh, tile, c.tiles) {
        box = box_of(&scene->meshes.at[tile->mesh], transform);
        tile->middle = middle_of(&box);
    }
    sb_arena_free(scratch);
    return c.tiles;
}
