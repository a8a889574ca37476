// Building an asset. The builder keeps it out of the scene until it is finished, so other assets can be read meanwhile.
// Everything lives in the scene's arena; names are copied there. Items that have no helper here are pushed onto `asset`
// directly.
#pragma once

#include "base/map.h"
#include "builder/scene_build.h"
#include "runtime/machine.h"

typedef struct sb_builder {
    sb_scene *scene;
    sb_arena *arena; // the scene's
    sb_asset asset;
    uint32_t index;        // the asset's index in the scene, if it is being edited
    sb_map signal_names;   // ignores letter case
    uint32_t random_sites; // the next `index` for SB_OP_RANDOM_ONCE

    sb_map looked_into; // an asset's number, to an index into `directories`
    SB_ARRAY(struct sb_directory *) directories;
} sb_builder;

sb_builder sb_builder_begin(sb_scene *scene, const char *name);
// Reopens an asset that nothing has placed yet, or that will gain no input.
sb_builder sb_builder_edit(sb_scene *scene, uint32_t asset);
// Gives the asset every input that its placements would otherwise lack, and `cameraDistance` if it has ranges.
// Returns its index in the scene.
uint32_t sb_builder_finish(sb_builder *builder);

// Each of these returns the new item's index. Pointers into `asset` hold only until the next is added.

// The node is at its parent's origin, and has no mesh. Names need not be unique.
uint32_t sb_add_node(sb_builder *builder, const char *name, uint32_t parent);
// The driver is in no group, and has no damper.
uint32_t sb_add_driver(sb_builder *builder, uint32_t node, sb_channel channel, sb_vec3 axis, sb_formula formula);
// A variable that a new driver computes at every step.
uint32_t sb_add_computed(sb_builder *builder, const char *name, sb_formula formula);
uint32_t sb_add_placement(sb_builder *builder, const char *name, uint32_t node, uint32_t asset);
// Encodes `data` by the type's schema.
uint32_t sb_add_machine(sb_builder *builder, const sb_machine_type *type, const void *data);

// Feeds an input or parameter of a placed asset. Returns false if that asset has none of this name.
bool sb_bind(sb_builder *builder, uint32_t placement, const char *name, sb_formula formula);

// Look-ups by name in one of the scene's assets, or with SB_NONE in the one being built. Each gives the first match,
// letter case aside, or NULL.
const sb_signal *sb_signal_in(sb_builder *builder, uint32_t asset, sb_str name);
const sb_placement *sb_placement_in(sb_builder *builder, uint32_t asset, sb_str name);

// ---- Signals

// Finds a signal by its name or its alias. Returns SB_NONE if there is none.
uint32_t sb_find_signal(const sb_builder *builder, sb_str name);
// The signal of that name, which is added as `like` describes it if it is new; `like.family` is ignored.
uint32_t sb_declare(sb_builder *builder, sb_signal like);
// The input of that name, added if it is new. `light[3]` becomes a member of the family `light`, and `darkness` and
// `cameraDistance`, which mean the same in every format, get their ranges.
uint32_t sb_input_named(sb_builder *builder, sb_str name);
// Returns a member of a family. A new member is declared with the properties of the family's own signal.
uint32_t sb_member(sb_builder *builder, uint32_t family, int32_t member);
uint32_t sb_variable_named(sb_builder *builder, const char *name, double initial);
// Removes all but the first `count` signals. Nothing may refer to the removed ones yet.
void sb_forget_signals(sb_builder *builder, uint32_t count);
