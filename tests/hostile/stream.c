#include "hostile/stream.h"

#include "hostile/seeds.h"
#include "runtime/package.h"
#include "scene/encode.h"

// ---- Packing

typedef struct chunk_store {
    sb_blob_store store;
    sb_arena *arena;
    sb_chunks chunks;
} chunk_store;

static uint32_t add_chunk(chunk_store *s, const char *tag, sb_bytes bytes, size_t item_size) {
    return SB_PUSH(s->arena, &s->chunks, (sb_chunk){tag, SB_CHUNK_REQUIRED, (uint16_t)item_size, bytes.count, bytes});
}

static uint32_t put_blob(sb_blob_store *store, sb_bytes bytes, size_t item_size) {
    return add_chunk((chunk_store *)store, SB_TAG_BLOB, bytes, item_size);
}

static uint32_t add_record(chunk_store *s, const char *tag, const sb_schema *schema, const void *record) {
    sb_writer out = {.arena = s->arena};
    sb_encode(&out, schema, record, &s->store);
    return add_chunk(s, tag, out.bytes, 1);
}

sb_bytes package_of_world(sb_arena *arena, const sb_stored_world *world) {
    chunk_store s = {.store.put = put_blob, .arena = arena};
    sb_entry entry = {"world", add_record(&s, SB_TAG_WORLD, &sb_stored_world_schema, world)};
    add_record(&s, SB_TAG_LIST, &sb_listing_schema, &(sb_listing){{&entry, 1}});
    return package_of_chunks(arena, &s.chunks);
}

// ---- Travelling

static bool read_range(void *context, uint64_t offset, size_t size, void *buffer) {
    memcpy(buffer, (const uint8_t *)context + offset, size); // the sanitizer checks the range
    return true;
}

static void close_package(void *package) {
    sb_package_close(package);
}

static void close_world(void *world) {
    sb_world_close(world);
}

static void look(trial *t, sb_world *world, const sb_frustum *frustum) {
    sb_world_look(world, frustum);
    for (sb_draw draw = {0}; sb_world_next_draw(world, &draw);)
        trial_check_draw(t, sb_world_model(world), &draw);
    trial_look_at(t, sb_world_model(world), sb_world_instance(world));
}

static bool visit(trial *t, sb_world *world, sb_vec3 eye, const sb_frustum *frustum) {
    sb_instance_set_camera(sb_world_instance(world), eye);
    sb_instance_step(sb_world_instance(world), 0.7);
    bool filled = sb_world_fill(world, frustum, t->diags);
    look(t, world, frustum);
    for (sb_piece piece; sb_world_spare(world, &piece);)
        sb_world_drop(world, piece);
    look(t, world, frustum);
    return filled;
}

bool trial_stream(trial *t, sb_bytes package, uint32_t asset) {
    const sb_source source = {.size = package.count, .read = read_range, .context = package.at};
    sb_package *opened = sb_package_open_source(&source, t->input.path, t->diags);
    sb_defer(t->arena, close_package, opened);
    sb_world *world = opened ? sb_world_open(opened, asset, 1, t->diags) : NULL;
    sb_defer(t->arena, close_world, world);
    if (!world || !trial_is_small(sb_world_model(world)))
        return world != NULL;

    // With no camera every piece is needed. A host goes on drawing when one of them is refused.
    bool filled = sb_world_fill(world, NULL, t->diags);
    look(t, world, NULL);
    if (!t->plan.play)
        return filled;
    const sb_frustum ahead = {{{1, 0, -1}, {-1, 0, -1}, {0, 1, -1}, {0, -1, -1}}};
    filled &= visit(t, world, (sb_vec3){1, 2, 3}, &ahead);
    filled &= visit(t, world, (sb_vec3){1e7, 0, 0}, NULL);
    sb_world_restart(world, 2);
    sb_world_set_pixel(world, 0);
    return visit(t, world, sb_world_extent(world).max, NULL) && filled;
}
