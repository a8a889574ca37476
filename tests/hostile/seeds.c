#include "hostile/seeds.h"

#include "bake/cells.h"
#include "base/path.h"
#include "convert/convert.h"
#include "formats/package/package_format.h"
#include "formats/package/package_world.h"
#include "io/archive.h"
#include "io/base64.h"
#include "pipeline/build_log.h"
#include "scene/encode.h"

#include <stdlib.h>

// Between them they have every machine, channel and kind of table.
static const char *const originals[] = {
    "bricks/button.bricks",
    "bricks/every-brick.bricks",
    "fuzz/seeds/every-feature.gltf",
    "fuzz/seeds/ship/skiff.madState",
    "maszyna/models/billboard.t3d",
    "maszyna/models/lod.t3d",
    "maszyna/scenery/events.scn",
    "maszyna/scenery/lights.scn",
    "maszyna/scenery/switch.scn",
    "maszyna/scenery/train.scn",
    "maszyna/scenery/turntable.scn",
    "openbve/animated/clock.animated",
    "openbve/animated/damping-refresh.animated",
    "openbve/animated/include-nested.animated",
    "openbve/animated/signal.animated",
    "openbve/animated/sounds.animated",
    "openbve/animated/texture-shift.animated",
    "openbve/objects/day-night.csv",
    "openbve/routes/Railway/Route/atmosphere.csv",
    "openbve/routes/Railway/Route/signal-builtin.csv",
    "openbve/routes/Railway/Route/stations.csv",
    "openbve/train/extensions.cfg",
    "paths/yard.pnt",
    "fuzz/seeds/maps-and-variants.gltf",
    "fuzz/seeds/skin-and-morphs.gltf",
    "bricks/stage.bricks",
};

static const sb_options plain = {.has_duration = true, .duration_s = 0.1, .threads = 1};

static const sb_scene *read_original(sb_arena *arena, const shelf *s, const char *path) {
    shelf_disk disk = shelf_with(s, (sb_outputs){0});
    sb_files files = sb_files_on(arena, &disk.disk);
    const sb_scene *scene = sb_read(arena, &files, path, &plain, NULL);
    if (!scene)
        abort();
    return scene;
}

static void add_seed(sb_arena *arena, sb_outputs *seeds, const char *original, const char *extension, sb_bytes bytes) {
    SB_PUSH(arena, seeds, (sb_output){sb_sprintf(arena, "%s.%s", sb_path_name(original), extension), bytes});
}

// A GLB's JSON with its buffer inside, since in text a number may change its length.
static sb_bytes as_text(sb_arena *arena, sb_bytes glb) {
    static const char buffers[] = "\"buffers\":[{";
    sb_reader in = sb_reader_of(glb);
    sb_seek(&in, 12);
    uint32_t size = sb_take_u32(&in);
    sb_take_u32(&in);
    const char *json = sb_str_copy(arena, (sb_str){(const char *)sb_take(&in, size, 1), size});
    const char *place = strstr(json, buffers);
    if (!place)
        return sb_bytes_of(json, size);
    place += strlen(buffers);
    sb_take(&in, 8, 1);
    sb_writer out = {.arena = arena};
    sb_put_str(&out, sb_str_between(json, place));
    sb_put_text(&out, "\"uri\":\"data:application/octet-stream;base64,");
    sb_put_text(&out, sb_base64_encode(arena, sb_bytes_of(in.data + in.offset, sb_reader_left(&in))));
    sb_print(&out, "\",%s", place);
    return out.bytes;
}

void make_gltf_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds) {
    enum { MOST_BYTES = 16 << 10 };
    (void)folder;
    sb_options options = plain;
    options.options = &(sb_option){"clips", "run"};
    options.option_count = 1;
    for (size_t i = 0; i < SB_COUNT(originals); i++) {
        sb_outputs written;
        if (!sb_export_scene(arena, NULL, read_original(arena, s, originals[i]), "a.glb", &options, &written, NULL,
                             NULL))
            abort();
        sb_bytes glb = written.at[0].bytes;
        if (glb.count <= MOST_BYTES)
            add_seed(arena, seeds, originals[i], i % 4 ? "gltf" : "glb", i % 4 ? as_text(arena, glb) : glb);
    }
}

// Every other one is baked.
void make_scene_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds) {
    (void)folder;
    for (size_t i = 0; i < SB_COUNT(originals); i++) {
        sb_bake_level level = i % 2 ? SB_BAKE_FORMULAS : SB_BAKE_NOTHING;
        sb_writer out = {.arena = arena};
        const sb_scene *scene = sb_baked_copy(arena, read_original(arena, s, originals[i]), level, &plain, NULL);
        sb_encode(&out, &sb_scene_schema, scene, NULL);
        add_seed(arena, seeds, originals[i], "scene", out.bytes);
    }
}

// Whatever stands alone goes into a cell, however little that is. Any mesh will do as a stand-in.
void make_world_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds) {
    (void)folder;
    for (size_t i = 0; i < SB_COUNT(originals); i++) {
        sb_scene *scene = sb_baked_copy(arena, read_original(arena, s, originals[i]), SB_BAKE_FORMULAS, &plain, NULL);
        sb_cut_asset(scene, scene->entries.at[0].asset, 1);
        if (!sb_scene_main(scene)->cutting)
            continue;
        sb_stored_world world = sb_split_world(scene);
        if (i % 2 && scene->meshes.count)
            SB_PUSH(arena, &world.stand_ins, (sb_stand_in){.mesh = scene->meshes.at[0], .error_m = 1e-3});
        sb_writer out = {.arena = arena};
        sb_encode(&out, &sb_stored_world_schema, &world, NULL);
        add_seed(arena, seeds, originals[i], "world", out.bytes);
    }
}

// ---- Packages

static void put_u64_at(uint8_t *at, uint64_t value) {
    for (int i = 0; i < 8; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

void seal_package(sb_bytes package) {
    sb_reader in = sb_reader_of(package);
    sb_seek(&in, 12);
    uint32_t count = sb_take_u32(&in);
    sb_seek(&in, SB_PACKAGE_HEADER_BYTES);
    uint8_t *row = (uint8_t *)sb_take(&in, count, SB_PACKAGE_ROW_BYTES);
    if (in.failed)
        return;
    for (uint32_t i = 0; i < count; i++, row += SB_PACKAGE_ROW_BYTES) {
        uint32_t size = sb_take_u32(&(sb_reader){.data = row + 8, .size = 4});
        const uint8_t *stored = sb_take(&in, size, 1);
        put_u64_at(row + 16, stored ? sb_hash(stored, size) : 0);
    }
    put_u64_at(package.at + 16, package.count);
    put_u64_at(package.at + 24, sb_package_table_checksum(package.at, count));
}

sb_bytes package_of_chunks(sb_arena *arena, const sb_chunks *chunks) {
    sb_writer out = {.arena = arena};
    sb_put_text(&out, SB_PACKAGE_MAGIC);
    sb_put_u32(&out, SB_PACKAGE_VERSION);
    sb_put_u32(&out, chunks->count);
    sb_put_u64(&out, 0);
    sb_put_u64(&out, 0);
    SB_EACH (const sb_chunk, chunk, *chunks) {
        sb_put(&out, chunk->tag, 4);
        sb_put_u16(&out, chunk->flags);
        sb_put_u16(&out, chunk->item_size);
        sb_put_u32(&out, chunk->stored.count);
        sb_put_u32(&out, chunk->size);
        sb_put_u64(&out, 0);
    }
    SB_EACH (const sb_chunk, chunk, *chunks)
        sb_put(&out, chunk->stored.at, chunk->stored.count);
    seal_package(out.bytes);
    return out.bytes;
}

static sb_bytes without_compression(sb_arena *arena, sb_bytes original) {
    sb_chunks chunks = *sb_package_chunks(sb_package_in(arena, original, NULL, NULL));
    SB_UNSHARE(arena, &chunks);
    SB_EACH (sb_chunk, chunk, chunks) {
        sb_bytes bytes;
        if (!sb_chunk_unpack(arena, chunk, &bytes))
            abort();
        chunk->stored = bytes;
        chunk->flags &= SB_CHUNK_REQUIRED;
    }
    return package_of_chunks(arena, &chunks);
}

void make_package_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds) {
    (void)folder;
    for (size_t i = 0; i < SB_COUNT(originals); i += 4) {
        sb_scene *scene = sb_scene_copy(arena, read_original(arena, s, originals[i]));
        if (i % 8 == 0)
            sb_cut_asset(scene, scene->entries.at[0].asset, 1);
        add_seed(arena, seeds, originals[i], "sbpk",
                 without_compression(arena, sb_package_build(arena, scene, NULL, &plain)));
    }
}

// ---- The files of builds

void make_build_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds) {
    (void)s;
    sb_job_result result = {.bytes_read = 300};
    SB_PUSH(arena, &result.dependencies, (sb_dependency){SB_DEPENDENCY_CONTENT, "a.csv", {1, 2}});
    SB_PUSH(arena, &result.products, (sb_product){"a.glb", {3, 4}, 5});
    SB_PUSH(arena, &result.diags, (sb_diag){SB_WARNING, "dropped", {"a.csv", 6, 7}, "lost", "leaf", "sound", 1});
    sb_writer out = {.arena = arena};
    sb_job_result_write(&out, &result);
    add_seed(arena, seeds, "a", "record", out.bytes);

    sb_build_log log = {.job_count = 1};
    SB_PUSH(arena, &log.stamps, (sb_stamp){"a.csv", {SB_FILE_PLAIN, 300}, {1, 2}, .opened = true});
    SB_PUSH(arena, &log.stamps, (sb_stamp){"b.csv"});
    SB_PUSH(arena, &log.jobs, (sb_logged_job){{1}, {2}, out.bytes});
    SB_PUSH(arena, &log.outputs, (sb_logged_output){{1}, {2}, "a.glb", {3}});
    const char *path = sb_path_join(arena, folder, "seed");
    sb_bytes bytes, zip;
    sb_outputs members = {0};
    SB_PUSH(arena, &members, (sb_output){"a/b.csv", sb_bytes_of("Cube, 1", 7)});
    if (!sb_build_log_write(arena, path, &log, NULL) || sb_os_read(arena, path, &bytes) ||
        !sb_zip_write(arena, "a.zip", &members, &zip, NULL))
        abort();
    add_seed(arena, seeds, "a", "ledger", bytes);
    add_seed(arena, seeds, "a", "zip", zip);
}
