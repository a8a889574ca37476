#include "bake/weld.h"

#include "base/hash.h"
#include "base/map.h"

#define SIZE_SHARE 0x1p-14  // positions are rounded no coarser than this share of the mesh's size
#define NORMAL_GRID 0x1p-12 // a hundredth of a degree
#define UV_GRID 0x1p-17     // a sixty-fourth of a texel, either way, on an image 4096 across

// `grid` is a power of two, so the result is exact and rounding again changes nothing. Adding 0 turns -0 into 0.
static void round_to(float *numbers, int count, double grid) {
    for (int i = 0; i < count; i++)
        numbers[i] = (float)(nearbyint(numbers[i] / grid) * grid) + 0.0F;
}

void sb_mesh_round(sb_arena *arena, sb_mesh *mesh, double slack) {
    sb_box box = sb_mesh_box(mesh);
    double size = sb_length(sb_sub(box.max, box.min)), coarsest = fmin(slack * 2 / sqrt(3), size * SIZE_SHARE);
    if (!(coarsest > 1e-30 && size < 1e30))
        return;
    double grid = ldexp(1, ilogb(coarsest));
    SB_UNSHARE(arena, &mesh->vertices);
    SB_EACH (sb_vertex, vertex, mesh->vertices) {
        round_to(vertex->position, 3, grid);
        round_to(vertex->normal, 3, NORMAL_GRID);
        round_to(vertex->uv, 2, UV_GRID);
    }
}

// Vertices are one if these bytes are equal.
typedef struct identity {
    sb_vertex vertex;
    sb_rgba color;
    uint32_t tag;
} identity;

static identity identity_of(const sb_mesh *mesh, const uint32_t *tags, uint32_t v) {
    return (identity){mesh->vertices.at[v], mesh->colors.count ? mesh->colors.at[v] : (sb_rgba){0}, tags ? tags[v] : 0};
}

typedef struct welder {
    const sb_mesh *mesh;
    const uint32_t *tags;
    uint32_t *kept, kept_count; // the old number of each new vertex
    uint32_t *slots;            // a hash table of new numbers, plus 1. Unlike an sb_map, it copies no keys
    size_t slot_mask;
} welder;

// Returns the new number, plus 1.
static uint32_t find_or_keep(welder *w, uint32_t v) {
    identity key = identity_of(w->mesh, w->tags, v);
    size_t slot = sb_hash(&key, sizeof key) & w->slot_mask;
    for (; w->slots[slot]; slot = (slot + 1) & w->slot_mask) {
        identity other = identity_of(w->mesh, w->tags, w->kept[w->slots[slot] - 1]);
        if (sb_str_equal(SB_KEY(key), SB_KEY(other)))
            return w->slots[slot];
    }
    w->kept[w->kept_count++] = v;
    return w->slots[slot] = w->kept_count;
}

sb_mesh sb_mesh_weld(sb_arena *arena, const sb_mesh *mesh, const uint32_t *tags) {
    sb_mesh out = {mesh->name, .parts = mesh->parts};
    SB_UNSHARE(arena, &out.parts);
    if (!mesh->indices.count)
        return out;
    sb_arena *scratch = sb_arena_child(arena);
    size_t count = mesh->vertices.count, slot_count = 2;
    while (slot_count < count * 2)
        slot_count *= 2;
    welder w = {mesh, tags, SB_NEW(scratch, uint32_t, count), 0, SB_NEW(scratch, uint32_t, slot_count), slot_count - 1};
    uint32_t *renumbered = SB_NEW(scratch, uint32_t, count); // plus 1

    uint32_t *index = SB_EXTEND(arena, &out.indices, mesh->indices.count);
    SB_EACH (const uint32_t, v, mesh->indices) {
        if (!renumbered[*v])
            renumbered[*v] = find_or_keep(&w, *v);
        *index++ = renumbered[*v] - 1;
    }
    SB_RESERVE(arena, &out.vertices, w.kept_count);
    for (uint32_t i = 0; i < w.kept_count; i++) {
        SB_PUSH(arena, &out.vertices, mesh->vertices.at[w.kept[i]]);
        if (mesh->colors.count)
            SB_PUSH(arena, &out.colors, mesh->colors.at[w.kept[i]]);
    }
    sb_arena_free(scratch);
    return out;
}
