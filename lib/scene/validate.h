// The validator, which states the invariants of scene.h. A valid scene can be played, drawn and written without further
// checks. Only the runtime can read a machine's data, so the caller passes that check in; runtime/machine.h has it.
#pragma once

#include "scene/scene.h"

typedef enum sb_validity {
    SB_VALID,
    SB_INVALID,
    SB_UNKNOWN_MACHINE, // not damaged, but of a kind or a version that this build lacks
} sb_validity;

// The first broken invariant.
typedef struct sb_problem {
    sb_validity code;
    const char *text;          // NULL if the code is SB_VALID
    const sb_machine *machine; // the machine at fault, or NULL
} sb_problem;

// The rest of `asset` is valid.
typedef sb_problem sb_machine_checker(sb_arena *scratch, const sb_machine *machine, const sb_asset *asset);

// The problem's text lives in `scratch`. With no `check_machine`, machines are left to the caller.
sb_problem sb_scene_check(sb_arena *scratch, const sb_scene *scene, sb_machine_checker *check_machine);
// Validates one asset that is about to be added to `scene`, for a reader whose files describe assets directly.
sb_problem sb_asset_check(sb_arena *scratch, const sb_scene *scene, const sb_asset *asset,
                          sb_machine_checker *check_machine);

// NULL, or what is wrong with a mesh that is to be one of the scene's.
const char *sb_mesh_problem(const sb_scene *scene, const sb_mesh *mesh);

// Whether a formula is well formed and refers only to what the asset has. The empty one is not.
bool sb_formula_is_valid(const sb_formula *formula, const sb_asset *asset);
// Whether `signal` is a variable of the asset.
bool sb_is_variable(const sb_asset *asset, uint32_t signal);
