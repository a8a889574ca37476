// A ship as its files describe it, whatever their format. Its coordinates are already the scene's.
#pragma once

#include "formats/import.h"

// A joint's local transform is T(translate) Rz Ry Rx S(scale), with angles in radians.
enum { SB_HW_TRANSLATE = 0, SB_HW_ROTATE = 3, SB_HW_SCALE = 6, SB_HW_CHANNELS = 9 };
enum { SB_HW_LEVELS = 8 };

extern const char sb_hw_channel_names[SB_HW_CHANNELS][11];

typedef struct sb_hw_joint {
    const char *name;
    uint32_t parent; // earlier, or SB_NONE
    double rest[SB_HW_CHANNELS];
    double axis_rad[3]; // added to the rotation, whether or not a clip replaces that
} sb_hw_joint;

// A mesh at one level of detail. Parts with the same name and joint are levels of one another.
typedef struct sb_hw_part {
    const char *name;
    uint32_t joint, mesh, level;
    sb_affine transform;
    bool close_up; // it is shown with level 0, and has no coarser level
} sb_hw_part;

// A place where effects show.
typedef struct sb_hw_marker {
    const char *name;
    uint32_t joint;
    sb_vec3 position;
} sb_hw_marker;

typedef struct sb_hw_track {
    const char *joint;
    uint32_t channel;
    sb_curve curve; // on the ship's one timeline
} sb_hw_track;

// A clip is a time range of the ship's timeline.
typedef struct sb_hw_clip {
    const char *name;
    double start_s, end_s, loop_start_s, loop_end_s;
    SB_ARRAY(sb_hw_track) tracks;
    sb_location where;
} sb_hw_clip;

typedef struct sb_hw_maps sb_hw_maps; // see shading.h

typedef struct sb_hw_ship {
    sb_importer *importer;
    sb_arena *arena; // freed after reading; meshes live in the scene's arena
    SB_ARRAY(sb_hw_joint) joints;
    sb_map joint_names; // to the first of each, letter case aside
    SB_ARRAY(sb_hw_part) parts;
    SB_ARRAY(sb_hw_marker) markers;
    SB_ARRAY(sb_hw_clip) clips;
    SB_ARRAY(double) level_ends_m; // from the .ship file; may be too few, and 0 where it does not say
    bool has_model, is_painted;
    uint64_t key_count; // made so far
    sb_hw_maps *maps;
} sb_hw_ship;

// ---- Readers. If the file is unusable, each reports as sb_import_refuse() does and returns false.

bool sb_hw_read_mad(sb_hw_ship *ship, const char *path, sb_bytes bytes);
bool sb_hw_read_hod(sb_hw_ship *ship, const char *path, sb_bytes bytes);
bool sb_hw_read_dae(sb_hw_ship *ship, const char *path, sb_bytes bytes);

// ---- Helpers for the readers

// A joint with the identity transform.
sb_hw_joint sb_hw_joint_named(const char *name, uint32_t parent);
uint32_t sb_hw_add_joint(sb_hw_ship *ship, sb_hw_joint joint);
// The first joint, which is added if there is none.
uint32_t sb_hw_root(sb_hw_ship *ship);
uint32_t sb_hw_joint_or_root(sb_hw_ship *ship, const char *name);
sb_affine sb_hw_joint_transform(const sb_hw_joint *joint);
// Counts keys towards SB_LIMIT_KEYFRAMES. Returns false, with an error, past it.
bool sb_hw_afford_keys(sb_hw_ship *ship, uint64_t count, sb_location where);
// The keys from `from_s` to `to_s`, borrowed; there may be none.
sb_curve sb_hw_keys_within(const sb_curve *curve, double from_s, double to_s);
// Makes each cubic span that is straight into a linear one, which is exact and smaller.
void sb_hw_straighten(sb_curve *curve);
// Adds the mesh to the scene, after repairing invalid vertices. Returns SB_NONE if it has no faces.
uint32_t sb_hw_add_mesh(sb_hw_ship *ship, sb_mesh mesh, sb_location where);
