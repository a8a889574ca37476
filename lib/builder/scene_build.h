// Making scenes, and adding what assets share: meshes, materials, images and sounds.
#pragma once

#include "scene/scene.h"
#include "simbake/simbake.h"

// An empty scene in a child of `parent`. sb_scene_free() ends it sooner.
SB_NEVER_NULL sb_scene *sb_scene_new(sb_arena *parent);

// White, untextured and opaque: where every material starts.
sb_material sb_material_default(void);

// Adds an asset of another scene with all that it uses, and nothing else, and returns its new index. Bulk data is
// borrowed: `from` must outlive `to`. Every array of the copied assets belongs to `to`, so passes may edit its items;
// they must replace, not edit, what those point to, such as a formula or a mesh's vertices.
uint32_t sb_scene_copy_asset(sb_scene *to, const sb_scene *from, uint32_t asset);
// Copies every entry into a new scene with sb_scene_copy_asset(), which drops whatever no entry uses.
SB_NEVER_NULL sb_scene *sb_scene_copy(sb_arena *parent, const sb_scene *from);
// Drops the same from a scene whose assets' arrays are all its own, without copying those.
void sb_scene_prune(sb_scene *scene);

static inline const sb_asset *sb_scene_main(const sb_scene *scene) {
    return &scene->assets.at[scene->entries.at[0].asset];
}

// Fills in the counts of nodes, triangles, images and drivers.
void sb_scene_count(const sb_scene *scene, sb_summary *summary);

// Copies both strings.
void sb_metadata_add(sb_arena *arena, sb_metadata *metadata, const char *key, const char *value);
