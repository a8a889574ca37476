// The passes that sb_bake() runs, and the state that the driver passes share. docs/baking.md describes each.
#pragma once

#include "analysis/dependencies.h"
#include "analysis/error_bounds.h"
#include "analysis/expressions.h"
#include "analysis/outcome.h"
#include "analysis/table.h"
#include "bake/bake.h"
#include "base/map.h"

// ---- On an asset's drivers

typedef struct sb_baker {
    const sb_bake_plan *plan;
    sb_arena *arena;   // the scene's
    sb_arena *scratch; // lives as long as this struct
    sb_asset *asset;
    const sb_node_bounds *bounds; // by node
    sb_map curves;                // from a curve's content to its index in the asset
    bool *freezes;                // by group: its state driver may hide it, which pauses its other drivers
} sb_baker;

// Simplifies each driver's formula and fills in its `baked`, then fills in the baker's `freezes`.
void sb_classify_drivers(sb_baker *baker);
// Constant folding: removes the constants and the tests on distance that a rest pose or a range can hold.
void sb_fold_drivers(sb_baker *baker);
// Common subexpression elimination across drivers; and its inverse, for baking a baked scene again.
void sb_share_subexpressions(sb_baker *baker);
void sb_unshare_subexpressions(sb_asset *asset);

// What sb_classify_drivers() knows of the driver in hand.
typedef struct sb_driver_analysis {
    sb_baker *baker;
    sb_arena *scratch;  // lives as long as this struct
    sb_driver *driver;  // whose `baked` is filled in, and whose formula is still the source
    sb_formula formula; // the cheapest known equivalent of the source
    uint32_t sources;   // of the simplified formula: sb_formula_sources()
    sb_indices signals; // and sb_formula_signals()
    sb_interval values; // the formula's range
    double error_scale; // sb_driver_error_scale()
    double slack;       // the tolerance on the driver's value
    bool freezes;       // its group's state driver may pause it
} sb_driver_analysis;

// Each takes a formula that reads only what its comment says. If it cannot bake that, it says why and leaves it live.
void sb_classify_clock(sb_driver_analysis *analysis);      // `time`, `elapsed` or `updates`
void sb_classify_recurrence(sb_driver_analysis *analysis); // `value`, `currentState` and `delta`
void sb_classify_distance(sb_driver_analysis *analysis);   // the camera's distance
void sb_classify_response(sb_driver_analysis *analysis);   // one input
// Takes a formula that reads signals and `value`. Returns false if it neither accumulates nor approaches a target.
bool sb_classify_driven_recurrence(sb_driver_analysis *analysis);

// Classifies the driver as the clock that `formula`, a function of `of`, describes. Returns false if it is no clock.
bool sb_describe_clock(sb_driver_analysis *analysis, const sb_formula *formula, sb_timebase of);

// Sets the driver's class, with the reason for people to read.
void sb_set_class(sb_driver_analysis *analysis, sb_baked_kind kind, const char *format, ...) SB_PRINTF(3, 4);
// Sets the curve of the driver's description.
void sb_set_baked_curve(sb_driver_analysis *analysis, const sb_curve *curve);
// Plays `curve` at `x` in place of the formula, if that is cheaper. Returns whether it does.
bool sb_play_curve_if_cheaper(sb_driver_analysis *analysis, const sb_curve *curve, sb_formula x);
// Whether the least change in the value may change the picture outright, so that only an exact replacement will do.
bool sb_is_discontinuous(const sb_driver_analysis *analysis);
// Records an error that was measured in the baked value.
void sb_add_measured_error(sb_driver_analysis *analysis, double error);

// The most distance ranges that one driver is split into.
#define SB_MOST_RANGES 64U
// Tabulates a state or visibility driver over the camera's distance, as a step curve from 0. Returns false if the table
// would be too long.
bool sb_distance_picks(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_curve *picks);

// ---- On meshes. `bounds` come from sb_scene_bounds().

// Joins the meshes of nodes that never move against each other.
void sb_merge_nodes(sb_scene *scene, sb_node_bounds *const *bounds, double tolerance_m);
// Merges each mesh's parts by material, welds and reorders its vertices, and quantises them so that they compress well.
void sb_pack_meshes(sb_scene *scene, sb_node_bounds *const *bounds, double tolerance_m);
void sb_generate_levels(sb_scene *scene, sb_node_bounds *const *bounds, uint32_t count, sb_diags *diags);
