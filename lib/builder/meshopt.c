#include "builder/meshopt.h"

#include "base/jobs.h"
#include "builder/vertices.h"

#include <meshoptimizer.h>
#include <stdatomic.h>

// meshoptimizer throws if memory runs out, which would end the process. So as much as it will need is first allocated
// and freed here.
static void check_room(sb_arena *arena, size_t bytes) {
    sb_arena *trial = sb_arena_child(arena);
    sb_alloc_raw(trial, bytes, 1);
    sb_arena_free(trial);
}

// ---- Welding

enum { TABLE_BYTES_A_VERTEX = 10, MOST_STREAMS = 16 };

// The library takes whole triangles. Repeating an index changes nothing in a remap.
static sb_indices as_triangles(sb_arena *scratch, sb_indices indices) {
    indices.capacity = 0;
    for (uint32_t last = SB_LAST(indices); indices.count % 3;)
        SB_PUSH(scratch, &indices, last);
    return indices;
}

// Returns the new number of each vertex, or SB_NONE. The library compares a limited number of arrays at once, so a mesh
// with more is numbered in rounds, each of which takes the numbers of the last as its tags.
static const uint32_t *number_vertices(sb_arena *scratch, const sb_mesh *mesh, const uint32_t *tags, uint32_t *count) {
    sb_indices indices = as_triangles(scratch, mesh->indices);
    sb_vertex_array array;
    for (uint32_t next = 0; sb_mesh_vertex_array(mesh, next, &array);) {
        struct meshopt_Stream streams[MOST_STREAMS] = {{.data = tags, .size = sizeof *tags, .stride = sizeof *tags}};
        size_t stream_count = tags != NULL;
        for (; stream_count < MOST_STREAMS && sb_mesh_vertex_array(mesh, next, &array); next++)
            streams[stream_count++] = (struct meshopt_Stream){array.at, array.stride, array.stride};
        uint32_t *numbers = sb_alloc_raw(scratch, mesh->vertices.count, sizeof *numbers);
        check_room(scratch, (size_t)mesh->vertices.count * TABLE_BYTES_A_VERTEX);
        *count = (uint32_t)meshopt_generateVertexRemapMulti(numbers, indices.at, indices.count, mesh->vertices.count,
                                                            streams, stream_count);
        tags = numbers;
    }
    return tags;
}

sb_mesh sb_mesh_weld(sb_arena *arena, const sb_mesh *mesh, const uint32_t *tags) {
    if (!mesh->indices.count)
        return (sb_mesh){.name = mesh->name};
    sb_arena *scratch = sb_arena_child(arena);
    uint32_t count = 0;
    const uint32_t *numbers = number_vertices(scratch, mesh, tags, &count);
    uint32_t *sources = sb_alloc_raw(scratch, count, sizeof *sources);
    sb_indices indices = {.at = sb_alloc_raw(arena, mesh->indices.count, sizeof(uint32_t))};
    SB_EACH (const uint32_t, vertex, mesh->indices) {
        sources[numbers[*vertex]] = *vertex;
        indices.at[indices.count++] = numbers[*vertex];
    }
    sb_mesh welded = sb_mesh_gather(arena, mesh, sources, count);
    welded.indices = indices;
    welded.parts = mesh->parts;
    SB_UNSHARE(arena, &welded.parts);
    sb_arena_free(scratch);
    return welded;
}

uint32_t sb_number_corners(sb_arena *scratch, const sb_vertex *corners, uint32_t count, size_t key_bytes,
                           uint32_t *numbers) {
    const struct meshopt_Stream key = {.data = corners, .size = key_bytes, .stride = sizeof *corners};
    check_room(scratch, (size_t)count * TABLE_BYTES_A_VERTEX);
    return (uint32_t)meshopt_generateVertexRemapMulti(numbers, NULL, count, count, &key, 1);
}

// The library's table misses the cache at every corner of a large list, and takes four times as long. Files list
// neighbouring triangles together, so batches that fit the cache find nearly all the equal corners.
enum { BATCH_CORNERS = 3 * 9000 }; // its table has 65,536 slots for these, so few of them collide

typedef struct corner_list {
    const sb_vertex *corners;
    sb_indices numbers; // within each batch
} corner_list;

static void number_batch(void *context, uint32_t batch, sb_arena *arena) {
    const corner_list *list = context;
    uint32_t first = batch * BATCH_CORNERS, size = SB_MIN(list->numbers.count - first, BATCH_CORNERS);
    check_room(arena, (size_t)size * TABLE_BYTES_A_VERTEX);
    meshopt_generateVertexRemap(list->numbers.at + first, NULL, size, list->corners + first, size, sizeof(sb_vertex));
}

sb_indices sb_weld_corners(sb_arena *arena, sb_vertex *corners, uint32_t *count, uint32_t threads) {
    sb_indices indices = {.at = sb_alloc_raw(arena, *count, sizeof(uint32_t)), .count = *count};
    sb_arena *scratch = sb_arena_child(arena);
    sb_run_jobs(scratch, (*count + BATCH_CORNERS - 1) / BATCH_CORNERS, threads, number_batch,
                &(corner_list){.corners = corners, .numbers = indices});
    sb_arena_free(scratch);
    *count = 0;
    for (uint32_t i = 0, before_batch = 0; i < indices.count; i++) {
        before_batch = i % BATCH_CORNERS ? before_batch : *count;
        if ((indices.at[i] += before_batch) == *count)
            corners[(*count)++] = corners[i];
    }
    return indices;
}

// ---- Ordering

void sb_order_for_cache(sb_arena *scratch, uint32_t *indices, uint32_t index_count, uint32_t vertex_count) {
    enum { BYTES_A_VERTEX = 16, BYTES_AN_INDEX = 12 };
    check_room(scratch, (size_t)vertex_count * BYTES_A_VERTEX + (size_t)index_count * BYTES_AN_INDEX);
    meshopt_optimizeVertexCache(indices, indices, index_count, vertex_count);
}

double sb_cache_misses(sb_arena *scratch, const uint32_t *indices, uint32_t index_count, uint32_t vertex_count) {
    enum { CACHE_VERTICES = 16 };
    check_room(scratch, vertex_count * sizeof(uint32_t));
    return meshopt_analyzeVertexCache(indices, index_count, vertex_count, CACHE_VERTICES, 0, 0).acmr;
}

// ---- Simplifying

sb_indices sb_simplify_triangles(sb_arena *arena, const sb_mesh *mesh, sb_indices triangles, double share,
                                 double most_error, double *error) {
    enum { BYTES_A_VERTEX = 128, BYTES_AN_INDEX = 32 };
    const float *positions = mesh->vertices.at[0].position;
    size_t vertex_count = mesh->vertices.count, wanted = (size_t)(triangles.count * share / 3) * 3;
    sb_indices kept = {.at = SB_NEW(arena, uint32_t, triangles.count)};
    check_room(arena, vertex_count * BYTES_A_VERTEX + (size_t)triangles.count * BYTES_AN_INDEX);
    float relative = 0;
    kept.count = (uint32_t)meshopt_simplify(kept.at, triangles.at, triangles.count, positions, vertex_count,
                                            sizeof(sb_vertex), wanted, (float)most_error, 0, &relative);
    *error = (double)relative * meshopt_simplifyScale(positions, vertex_count, sizeof(sb_vertex));
    return kept;
}

// ---- Codecs

bool sb_meshopt_fits(const sb_meshopt_layout *layout, size_t encoded_size) {
    enum { WIDEST_STRIDE = 256, BEST_RATIO = 64 };
    uint32_t stride = layout->stride;
    uint64_t size = (uint64_t)layout->count * stride;
    if (!size || size > SB_LIMIT_FILE_BYTES || size > (uint64_t)encoded_size * BEST_RATIO)
        return false;
    if (layout->mode != SB_MESHOPT_ATTRIBUTES)
        return (stride == 2 || stride == 4) && !layout->filter &&
               (layout->mode == SB_MESHOPT_INDICES || (layout->mode == SB_MESHOPT_TRIANGLES && layout->count % 3 == 0));
    switch (layout->filter) {
    case SB_MESHOPT_UNFILTERED:
    case SB_MESHOPT_EXPONENTIAL: return stride % 4 == 0 && stride <= WIDEST_STRIDE;
    case SB_MESHOPT_OCTAHEDRAL: return stride == 4 || stride == 8;
    case SB_MESHOPT_QUATERNION: return stride == 8;
    }
    return false;
}

bool sb_meshopt_decode(sb_arena *arena, const sb_meshopt_layout *layout, sb_bytes encoded, sb_bytes *bytes) {
    static int (*const codecs[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        [SB_MESHOPT_ATTRIBUTES] = meshopt_decodeVertexBuffer,
        [SB_MESHOPT_TRIANGLES] = meshopt_decodeIndexBuffer,
        [SB_MESHOPT_INDICES] = meshopt_decodeIndexSequence,
    };
    static void (*const filters[])(void *, size_t, size_t) = {
        [SB_MESHOPT_OCTAHEDRAL] = meshopt_decodeFilterOct,
        [SB_MESHOPT_QUATERNION] = meshopt_decodeFilterQuat,
        [SB_MESHOPT_EXPONENTIAL] = meshopt_decodeFilterExp,
    };
    void *items = sb_alloc(arena, layout->count, layout->stride);
    if (codecs[layout->mode](items, layout->count, layout->stride, encoded.at, encoded.count) != 0)
        return false;
    if (layout->filter)
        filters[layout->filter](items, layout->count, layout->stride);
    *bytes = sb_bytes_of(items, (size_t)layout->count * layout->stride);
    return true;
}

// The library keeps the versions that it writes in globals, whose defaults are not those that glTF's extension names.
static void choose_versions(void) {
    static atomic_bool begun, done;
    if (!atomic_exchange(&begun, true)) {
        meshopt_encodeVertexVersion(0);
        meshopt_encodeIndexVersion(1);
        atomic_store(&done, true);
    }
    while (!atomic_load(&done)) {
    }
}

sb_bytes sb_meshopt_encode(sb_arena *arena, const sb_meshopt_layout *layout, sb_bytes items) {
    choose_versions();
    size_t count = layout->count;
    if (layout->mode == SB_MESHOPT_ATTRIBUTES) {
        size_t room = meshopt_encodeVertexBufferBound(count, layout->stride);
        uint8_t *out = sb_alloc_raw(arena, room, 1);
        return sb_bytes_of(out, meshopt_encodeVertexBuffer(out, room, items.at, count, layout->stride));
    }
    uint32_t *indices = SB_NEW(arena, uint32_t, count);
    sb_reader in = sb_reader_of(items);
    for (size_t i = 0; i < count; i++)
        indices[i] = layout->stride == 2 ? sb_take_u16(&in) : sb_take_u32(&in);
    bool triangles = layout->mode == SB_MESHOPT_TRIANGLES;
    size_t room = (triangles ? meshopt_encodeIndexBufferBound : meshopt_encodeIndexSequenceBound)(count, UINT32_MAX);
    uint8_t *out = sb_alloc_raw(arena, room, 1);
    return sb_bytes_of(
        out, (triangles ? meshopt_encodeIndexBuffer : meshopt_encodeIndexSequence)(out, room, indices, count));
}
