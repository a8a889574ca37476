// Turning skins and morph targets into what every simulator has: rigid parts, and states that are shown in turn.
#pragma once

#include "builder/builder.h"

// Returns `scene` if nothing in it deforms, and otherwise a copy in `arena` in which nothing does. What that changes is
// reported about `file`, with its error in metres. Returns NULL, with the reason in `diags`, past a limit.
const sb_scene *sb_make_rigid(sb_arena *arena, const sb_scene *scene, uint32_t most_states, const char *file,
                              sb_diags *diags);

// ---- Its two steps, for one node of an asset that is being edited. Both return the error.

// `model` is of the asset as it was. Each face goes to a new child of the joint that it follows most.
double sb_split_skin(sb_builder *builder, const sb_model *model, uint32_t node);

// The node's morph drivers come to pick one of a series of meshes. The error is in the mesh's units.
double sb_morphs_to_states(sb_builder *builder, uint32_t node, uint32_t most_states, uint32_t *state_count);

// Gives `to` a copy of each driver of `from` that passes the test, in no group.
void sb_copy_drivers(sb_builder *builder, uint32_t from, uint32_t to, bool (*wanted)(sb_channel channel));
