// The passes that sb_bake() runs, and what those on drivers share. docs/baking.md describes each.
#pragma once

#include "analysis/dependencies.h"
#include "analysis/error_bounds.h"
#include "analysis/table.h"
#include "bake/bake.h"
#include "base/map.h"

// ---- On an asset's drivers

typedef struct sb_baker {
    const sb_bake_plan *plan;
    sb_arena *arena;   // the scene's
    sb_arena *scratch; // lasts as long as this
    sb_asset *asset;
    const sb_reach *reach; // by node
    sb_map curves;         // the asset's, by content
    bool *freezes;         // by group: its state may hide it
} sb_baker;

// Simplifies each formula and fills in its `baked`, and then `freezes`.
void sb_classify_drivers(sb_baker *baker);
// Takes out the constants and tests on distance that the nodes themselves can hold.
void sb_fold_drivers(sb_baker *baker);
// Computes once what many drivers would each work out at every step; and takes that back.
void sb_share_subexpressions(sb_baker *baker);
void sb_unshare_subexpressions(sb_asset *asset);

// One driver on its way through sb_classify_drivers().
typedef struct sb_study {
    sb_baker *baker;
    sb_arena *scratch;  // lasts as long as this
    sb_driver *driver;  // whose `baked` is filled in, and whose formula is still the source
    sb_formula formula; // the cheapest that is known to play the same
    sb_reads reads;
    sb_interval values; // all that it can give
    double lever;       // sb_driver_lever()
    double slack;       // how far its value may be off
    bool freezes;       // its group may update without it
} sb_study;

// Each takes a formula that reads only what its name says. If it cannot bake that, it says why and leaves it live.
void sb_study_clock(sb_study *study);    // `time`, `elapsed` or `updates`
void sb_study_memory(sb_study *study);   // `value`, `currentState` and `delta`
void sb_study_distance(sb_study *study); // the camera's
void sb_study_response(sb_study *study); // one input

// A clock that `formula`, a function of `of`, describes. Returns false if it is none.
bool sb_describe_clock(sb_study *study, const sb_formula *formula, sb_timebase of);

void sb_study_conclude(sb_study *study, sb_baked_kind kind, const char *format, ...) SB_PRINTF(3, 4);
// Makes `curve` that of the driver's description.
void sb_study_describe(sb_study *study, const sb_curve *curve);
// Plays `curve` at `x` in place of the formula, if that is cheaper. Returns whether it does.
bool sb_study_play_curve(sb_study *study, const sb_curve *curve, sb_formula x);
// Whether the least change in the value may change the picture outright, so that only an exact stand-in will do.
bool sb_study_is_touchy(const sb_study *study);
// Notes that the baked value was measured to be off by so much.
void sb_study_measured(sb_study *study, double error);
// The growth in value after which the part looks the same: a turn, or a tile of its texture. Otherwise 0.
double sb_channel_cycle(sb_channel channel);

// The most stretches of distance that one driver is split into.
#define SB_MOST_RANGES 64U
// What a state or visibility driver of the camera's distance picks, as a table of steps from 0. Returns false if that
// is too long.
bool sb_distance_picks(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_curve *picks);

// ---- On meshes. `reach` is sb_scene_reach().

// Joins the meshes of nodes that never move against each other.
void sb_merge_nodes(sb_scene *scene, sb_reach *const *reach, double tolerance_m);
// Joins each mesh's parts by material, welds and orders its vertices, and rounds them for the compressor.
void sb_pack_meshes(sb_scene *scene, sb_reach *const *reach, double tolerance_m);
void sb_generate_levels(sb_scene *scene, sb_reach *const *reach, uint32_t count, sb_diags *diags);
