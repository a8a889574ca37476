// The brick file, read and written.
#include "formats/bricks/bricks_format.h"

#include "base/path.h"
#include "base/text.h"
#include "formats/bricks/build.h"
#include "io/grammar.h"

#include "base/encoding.h"
#include "embedded/bricks_schema.h"

// ---- Reading

// Other formats use .xml too.
static bool claims(sb_importer *importer, const char *path) {
    if (!sb_has_extension(path, "xml"))
        return sb_has_extension(path, "bricks");
    sb_arena *arena = sb_arena_child(importer->arena);
    sb_bytes bytes = {0};
    const sb_disk *disk = importer->files->disk;
    sb_str rest =
        disk->read(disk, arena, path, &bytes) ? SB_STR("") : sb_text_decode(arena, bytes, SB_DEFAULT_ENCODING);
    bool found = false;
    for (sb_str before; !found && sb_str_cut(&rest, '<', &before);)
        found = sb_str_starts_nocase(rest, "bricks") && rest.size > 6 && sb_is_space(rest.at[6]);
    sb_arena_free(arena);
    return found;
}

// Each node of the `parts` file offers its mesh, or the asset placed on it, under its name.
static void read_parts(sb_importer *importer, sb_arena *arena, const sb_xml *root, const char *path,
                       sb_brick_looks *looks) {
    const char *name = sb_xml_get(root, "parts");
    const char *file = name ? sb_files_find(importer->files, sb_path_folder(arena, path), sb_str_of(name)) : NULL;
    if (name && !file)
        sb_warn(importer->diags, SB_DIAG_MISSING_FILE, root->where, "there is no file of parts '%.200s'", name);
    uint32_t index = file ? sb_import_asset(importer, file, root->where) : SB_NONE;
    if (index == SB_NONE)
        return;
    const sb_asset *parts = &importer->scene->assets.at[index];
    SB_EACH (const sb_node, node, parts->nodes)
        if (node->mesh != SB_NONE)
            sb_brick_looks_add(looks, importer->scene, node->name, node->mesh, SB_NONE);
    SB_EACH (const sb_placement, placement, parts->placements)
        sb_brick_looks_add(looks, importer->scene, parts->nodes.at[placement->node].name, SB_NONE, placement->asset);
}

static uint32_t read_bricks(sb_importer *importer, const char *path) {
    sb_arena *arena = sb_arena_child(importer->arena);
    sb_xml_options options = {.schema = sb_bytes_of(bricks_schema, sizeof bricks_schema),
                              .warn_only = importer->open_files.count > 1};
    sb_brick_looks looks = {.names.arena = arena};
    sb_bytes bytes;
    uint32_t asset = SB_NONE;
    const sb_xml *root = sb_import_bytes(importer, arena, path, &bytes)
                             ? sb_grammar_parse(arena, path, bytes, options, "a brick file", importer->diags)
                             : NULL;
    if (root) {
        read_parts(importer, arena, root, path, &looks);
        asset = sb_bricks_build(importer, arena, root, path, &looks, NULL);
    }
    sb_arena_free(arena);
    return asset;
}

// ---- Writing
//
// This does not describe an arbitrary scene. The machine's data has lost the names and groups of its bricks, so
// sb_bricks_build() keeps the description that it was given, and this saves that with the parts that it shows. It is
// how a .blend file becomes a brick file. Whatever was done to the scene after reading, such as --map, is not in the
// result.

// A scene whose main asset has a node for each thing that the objects show. NULL if they show nothing.
static const sb_scene *gather_parts(const sb_exporter *exporter) {
    sb_scene *scene = sb_scene_copy(exporter->arena, exporter->scene);
    const sb_asset source = *sb_scene_main(scene);
    uint32_t *placed = SB_NEW(exporter->arena, uint32_t, source.nodes.count); // an asset's index plus 1
    SB_EACH (const sb_placement, placement, source.placements)
        placed[placement->node] = placement->asset + 1;

    sb_builder parts = sb_builder_begin(scene, "parts");
    sb_map seen = {.arena = exporter->arena};
    for (uint32_t i = 0; i < source.nodes.count; i++) {
        const char *name = sb_metadata_get(&source.nodes.at[i].metadata, SB_BRICK_KEY_LOOK);
        if (!name || sb_map_get(&seen, sb_str_of(name)) != SB_NONE)
            continue;
        uint32_t node = sb_add_node(&parts, name, SB_NONE);
        sb_map_put(&seen, sb_str_of(name), node);
        parts.asset.nodes.at[node].mesh = source.nodes.at[i].mesh;
        if (placed[i])
            sb_add_placement(&parts, sb_sprintf(exporter->arena, "part%u", node), node, placed[i] - 1);
    }
    if (!seen.count)
        return NULL;
    scene->entries.at[0] = (sb_entry){.name = "parts", .asset = sb_builder_finish(&parts)};
    scene->entries.count = 1;
    return sb_scene_copy(exporter->arena, scene);
}

static bool write_parts(sb_exporter *exporter, const sb_scene *parts, const char *name) {
    sb_exporter inner = {.scene = parts,
                         .path = name,
                         .arena = exporter->arena,
                         .diags = exporter->diags,
                         .options = exporter->options,
                         .play = exporter->play};
    if (!sb_format_to_write(name)->write(&inner))
        return false;
    sb_export_beside(exporter, name, inner.outputs.at[0].bytes);
    return true;
}

// Baking a package merges static meshes, after which the objects no longer have their own. This refuses such a scene.
static bool has_its_parts(const sb_exporter *exporter) {
    const sb_asset *asset = sb_scene_main(exporter->scene);
    uint32_t bare = 0;
    SB_EACH (const sb_node, node, asset->nodes)
        bare += node->mesh == SB_NONE && sb_metadata_get(&node->metadata, SB_BRICK_KEY_LOOK);
    return bare <= asset->placements.count ||
           sb_fail(exporter->diags, SB_DIAG_UNSUPPORTED, sb_in_file(exporter->path),
                   "the objects' meshes were merged for a package; write the brick file from that one's source");
}

static bool write_bricks(sb_exporter *exporter) {
    const char *text = sb_metadata_get(&sb_scene_main(exporter->scene)->metadata, SB_BRICK_KEY_DESCRIPTION),
               *start = "<bricks";
    if (!text || !sb_str_starts_nocase(sb_str_of(text), start))
        return sb_fail(exporter->diags, SB_DIAG_UNSUPPORTED, sb_in_file(exporter->path),
                       "the scene has no bricks to write; only a .blend file or a brick file has");
    if (!has_its_parts(exporter))
        return false;
    sb_writer out = {.arena = exporter->arena};
    sb_print(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n%s", start);
    const sb_scene *parts = gather_parts(exporter);
    if (parts) {
        const char *name = sb_sprintf(exporter->arena, "%s.parts.sbpk",
                                      sb_path_safe_name(exporter->arena, sb_path_stem(sb_export_namesake(exporter))));
        if (!write_parts(exporter, parts, name))
            return false;
        sb_attribute_print(&out, "parts", name);
    }
    sb_put_text(&out, text + strlen(start));
    sb_export_main(exporter, out.bytes);
    return true;
}

const sb_format sb_format_bricks = {
    .name = "bricks",
    .title = "Brick file",
    .extensions = "bricks xml",
    .claims = claims,
    .read = read_bricks,
    .write = write_bricks,
    .bake = SB_BAKE_FORMULAS,
    .shading = SB_SHADING_FULL,
    .deforms = true,
};
