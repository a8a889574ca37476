// KHR_draco_mesh_compression. The helper decodes all the primitives in one run, and its arrays stand in for their
// accessors.
#include "formats/gltf/reader.h"

#include "base/path.h"
#include "formats/helper/run.h"

#define EXTENSION "extensions/KHR_draco_mesh_compression"

typedef SB_ARRAY(const sb_datum *) primitive_list;

static bool has_fallback(gltf_reader *r, const sb_datum *primitive) {
    return sb_datum_get(sb_gltf_item(r, "accessors", sb_gltf_at(primitive, "attributes/POSITION")), "bufferView");
}

// Lists the primitives to decode, and puts their data together for the helper.
static primitive_list gather(gltf_reader *r, sb_writer *packed) {
    const sb_datum *meshes = sb_datum_get(r->document, "meshes");
    primitive_list found = {0};
    for (size_t m = 0; m < sb_datum_count(meshes); m++) {
        const sb_datum *primitives = sb_datum_get(sb_datum_item(meshes, m), "primitives");
        for (size_t p = 0; p < sb_datum_count(primitives); p++) {
            const sb_datum *primitive = sb_datum_item(primitives, p), *draco = sb_gltf_at(primitive, EXTENSION);
            sb_bytes bytes = {0};
            if (!draco || has_fallback(r, primitive))
                continue;
            if (!sb_gltf_view_bytes(r, sb_datum_get(draco, "bufferView"), &bytes) || !sb_gltf_afford(r, bytes.count))
                bytes.count = 0;
            sb_put_u32(packed, bytes.count);
            sb_put(packed, bytes.at, bytes.count);
            SB_PUSH(r->arena, &found, primitive);
        }
    }
    return found;
}

static void stand_in(gltf_reader *r, const sb_datum *index, gltf_array array) {
    const sb_datum *accessor = sb_gltf_item(r, "accessors", index);
    array.normalized = sb_datum_is(sb_datum_get(accessor, "normalized"), SB_JSON_TRUE);
    if (accessor)
        r->arrays[sb_gltf_index(index)] = sb_clone(r->arena, &array, 1, sizeof array);
}

static void take_attribute(gltf_reader *r, sb_reader *in, const sb_datum *primitive, uint32_t points) {
    uint32_t id = sb_take_u32(in), component = sb_take_u32(in), width = sb_take_u32(in), size = sb_take_u32(in);
    const uint8_t *data = sb_take(in, points, SB_MAX(size, 1));
    const sb_datum *ids = sb_gltf_at(primitive, EXTENSION "/attributes");
    if (!data || !size || width > 4 || size != width * gltf_component_size(component) ||
        !sb_datum_is(ids, SB_JSON_OBJECT))
        return;
    gltf_array array = {
        .data = data, .stride = size, .count = points, .width = width, .component = (gltf_component)component};
    for (const sb_datum *member = ids->items; member < ids->items + 2 * (size_t)ids->count; member += 2)
        if (sb_gltf_index(member + 1) == id)
            stand_in(r, sb_datum_get(sb_datum_get(primitive, "attributes"), member->text), array);
}

static bool take_mesh(gltf_reader *r, sb_reader *in, const sb_datum *primitive) {
    uint32_t points = sb_take_u32(in), faces = sb_take_u32(in), attributes = sb_take_u32(in);
    const uint8_t *corners = sb_take(in, faces, sizeof(uint32_t[3]));
    if (!points || !faces || !corners)
        return false;
    stand_in(r, sb_datum_get(primitive, "indices"),
             (gltf_array){
                 .data = corners, .stride = sizeof(uint32_t), .count = 3 * faces, .width = 1, .component = GLTF_U32});
    while (attributes-- && !in->failed)
        take_attribute(r, in, primitive, points);
    return !in->failed;
}

static bool run_helper(gltf_reader *r, sb_bytes packed, sb_bytes *decoded) {
    sb_assimp_job job;
    if (sb_assimp_begin(&job, r->arena, r->importer->options)) {
        job.library = "Draco";
        const char *words[] = {"draco", sb_assimp_give(&job, "packed", packed),
                               sb_path_join(job.arena, job.folder, "meshes")};
        if (words[1] && sb_assimp_run(&job, &(sb_names){.at = words, .count = SB_COUNT(words)}))
            job.problem = sb_os_read(r->arena, words[2], decoded);
    }
    bool done = !job.problem ||
                sb_import_refuse(r->importer, SB_DIAG_UNSUPPORTED, r->where,
                                 "cannot decode the file's meshes (%s); export it again without Draco compression",
                                 job.problem);
    sb_arena_free(job.arena);
    return done;
}

bool sb_gltf_decode_draco(gltf_reader *r) {
    sb_writer packed = {.arena = r->arena};
    primitive_list primitives = gather(r, &packed);
    sb_bytes decoded = {0};
    if (r->failed || (primitives.count && !run_helper(r, packed.bytes, &decoded)))
        return false;
    sb_reader in = sb_reader_of(decoded);
    for (uint32_t i = 0; i < primitives.count; i++)
        if (!take_mesh(r, &in, primitives.at[i]))
            return sb_import_refuse(r->importer, SB_DIAG_DAMAGED, r->where,
                                    "the Draco data in bufferViews[%u] does not decode",
                                    sb_gltf_index(sb_gltf_at(primitives.at[i], EXTENSION "/bufferView")));
    return true;
}
