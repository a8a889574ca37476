// Inputs of the kinds that simbake itself writes, made afresh so that they follow the code. See `target.make_seeds`.
#pragma once

#include "hostile/shelf.h"
#include "runtime/package.h"

void make_gltf_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds);
// Encoded scenes, with their blobs inline.
void make_scene_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds);
// Encoded worlds of a few cells, likewise.
void make_world_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds);
// Packages that are not compressed, so that a changed byte gets past zstd.
void make_package_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds);
// A job's result, a build log and a zip.
void make_build_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds);

// Makes a package's size and checksums agree with whatever it holds.
void seal_package(sb_bytes package);
// A sealed package of chunks as they are stored.
sb_bytes package_of_chunks(sb_arena *arena, const sb_chunks *chunks);
