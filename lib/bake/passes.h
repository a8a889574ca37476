// The passes that sb_bake() runs, and what those on drivers share. docs/baking.md describes each.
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
    sb_arena *scratch; // lasts as long as this
    sb_asset *asset;
    const sb_node_bounds *bounds; // by node
    sb_map curves;                // the asset's, by content
    bool *freezes;                // by group: its state driver may hide it, which pauses its other drivers
} sb_baker;

// Simplifies each formula and fills in its `baked`, and then `freezes`.
void sb_classify_drivers(sb_baker *baker);
// Constant folding: removes the constants and the tests on distance that a rest pose or a range can hold.
void sb_fold_drivers(sb_baker *baker);
// Common subexpression elimination across drivers; and its inverse, for baking a baked scene again.
void sb_share_subexpressions(sb_baker *baker);
void sb_unshare_subexpressions(sb_asset *asset);

// What sb_classify_drivers() knows of the driver in hand.
typedef struct sb_driver_analysis {
    sb_baker *baker;
    sb_arena *scratch;  // lasts as long as this
    sb_driver *driver;  // whose `baked` is filled in, and whose formula is still the source
    sb_formula formula; // the cheapest that is known to play the same
    uint32_t sources;   // of the simplified formula: sb_formula_sources()
    sb_indices signals; // and sb_formula_signals()
    sb_interval values; // all that it can give
    double error_scale; // sb_driver_error_scale()
    double slack;       // how far its value may be off
    bool freezes;       // its group may update without it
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

// The most stretches of distance that one driver is split into.
#define SB_MOST_RANGES 64U
// What a state or visibility driver of the camera's distance picks, as a table of steps from 0. Returns false if that
// is too long.
bool sb_distance_picks(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_curve *picks);

// ---- On meshes. `bounds` come from sb_scene_bounds().

// Joins the meshes of nodes that never move against each other.
void sb_merge_nodes(sb_scene *scene, sb_node_bounds *const *bounds, double tolerance_m);
// Joins each mesh's parts by material, welds and orders its vertices, and rounds them for the compressor.
void sb_pack_meshes(sb_scene *scene, sb_node_bounds *const *bounds, double tolerance_m);
void sb_generate_levels(sb_scene *scene, sb_node_bounds *const *bounds, uint32_t count, sb_diags *diags);
