// Streaming: play an asset of any size from a package that is read only where the camera needs it.
//
//   world   a model, its one instance, and the pieces that are loaded
//   piece   a cell, a mesh or an image
//   cell    up to a few hundred objects that stand near each other. Only a large route or scenery has cells
//
// Any asset opens as a world. A frame goes:
//
//     sb_instance_set_camera(instance, eye);
//     sb_instance_step(instance, delta_s);
//     sb_world_fill(world, &frustum, diags); // or sb_world_survey(), with sb_world_load() on another thread
//     sb_world_look(world, &frustum);
//     for (sb_draw draw = {0}; sb_world_next_draw(world, &draw);) ...
//
// A world, with its model and its instance, belongs to one thread at a time. Only sb_world_load() and the functions of
// sb_loaded may run on others meanwhile. No function here allocates or fails unless it takes `diags`.
#ifndef SIMBAKE_WORLD_H
#define SIMBAKE_WORLD_H

#include "simbake/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Opening

// Where a package's bytes come from: `bytes`, such as a mapped file, or else `read`. Either must outlive the package.
typedef struct sb_source {
    uint64_t size;
    const void *bytes;
    // Fills `buffer`, on whichever thread is loading. If it returns false, the call that needed the bytes asks for
    // whatever else it knows that it needs, and then fails with the code "cannot-read" and changes nothing. So a host
    // that cannot wait may start fetching the range, return false, and repeat the call once the bytes have come.
    bool (*read)(void *context, uint64_t offset, size_t size, void *buffer);
    void *context;
} sb_source;

// As sb_package_open(), but reads only the table and the list of assets. Any other chunk is checked when it is used.
sb_package *sb_package_open_source(const sb_source *source, const char *name, sb_diags *diags);

typedef struct sb_world sb_world;

// Loads the asset's behaviour, materials and sounds, but no piece. `package` must outlive the world.
// Returns NULL with the reason in `diags`.
sb_world *sb_world_open(const sb_package *package, uint32_t asset, uint64_t seed, sb_diags *diags);
void sb_world_close(sb_world *world);

// A mesh or an image of this model is empty while it is not loaded: a mesh has only its name, and an image no `data`.
// The objects in cells are not among its nodes. It has one hidden placement for all that play alike, and their draws
// give the nodes of that one. It always offers the input `darkness`.
const sb_model *sb_world_model(const sb_world *world);
// Set its inputs and its camera, step it, and ask it for sounds and events, as with any instance.
sb_instance *sb_world_instance(sb_world *world);
// Starts the instance again, at the same address. The pieces stay.
void sb_world_restart(sb_world *world, uint64_t seed);

// A box round the places of all the objects in cells. It is empty if there are no cells.
sb_box sb_world_extent(const sb_world *world);

// ---- Drawing

// Planes through the instance's camera, each given by a normal, of any length, that points into the view.
// A zero normal hides nothing, and a NULL frustum sees all round.
typedef struct sb_frustum {
    sb_vec3 inwards[5];
} sb_frustum;

// A far cell may be drawn as its *stand-in*: one coarse mesh, which takes over where its error spans less than this
// angle. At first that is one pixel of a picture 1080 high that spans 60 degrees. With 0, no stand-in is needed.
void sb_world_set_pixel(sb_world *world, double angle_rad);

// Lists what to draw: the instance's own draws, and those of the loaded cells that reach into the frustum. A mesh that
// is not loaded is left out. The list holds until the instance is next stepped, its camera moves, or a piece is
// dropped.
void sb_world_look(sb_world *world, const sb_frustum *frustum);
// Walks that list, as sb_instance_next_draw() does an instance's.
bool sb_world_next_draw(sb_world *world, sb_draw *draw);

// ---- Loading and freeing

typedef enum sb_piece_kind { SB_PIECE_CELL, SB_PIECE_MESH, SB_PIECE_IMAGE } sb_piece_kind;

typedef struct sb_piece {
    sb_piece_kind kind;
    uint32_t index; // for a mesh or an image, as in sb_model_mesh() and sb_model_image()
} sb_piece;

// Works out which pieces are needed to draw the frustum from anywhere within `margin_m` of the camera, in whatever
// state its objects are. Until the camera is set, all are. Returns how many of those are not loaded. A cell tells its
// meshes and images only once it is loaded, and a stand-in its images, so survey again after adding a piece.
uint32_t sb_world_survey(sb_world *world, const sb_frustum *frustum, double margin_m);
// One of the pieces that the last survey missed, nearest first. Returns false for an index past the last.
bool sb_world_missing(const sb_world *world, uint32_t index, sb_piece *piece);
// The loaded piece that has gone unneeded for the most surveys. Returns false if the last one needed them all.
bool sb_world_spare(const sb_world *world, sb_piece *piece);

// A piece that has been read, unpacked and checked, and is not yet part of its world.
typedef struct sb_loaded sb_loaded;

// Any number of threads may call this while the world is played. Returns NULL with the reason in `diags`.
sb_loaded *sb_world_load(const sb_world *world, sb_piece piece, sb_diags *diags);
// For preparing an upload on the loading thread. Each returns NULL for another kind of piece.
const sb_mesh *sb_loaded_mesh(const sb_loaded *loaded);
const sb_image *sb_loaded_image(const sb_loaded *loaded);
// For one that will not be added. Accepts NULL.
void sb_loaded_free(sb_loaded *loaded);

// Hands a piece over to the world that loaded it. If the world has it already, it is freed.
void sb_world_add(sb_world *world, sb_loaded *loaded);
// Frees a piece, if it is loaded. No state is lost with it.
void sb_world_drop(sb_world *world, sb_piece piece);
bool sb_world_has(const sb_world *world, sb_piece piece);
// About how much memory the loaded pieces take.
size_t sb_world_bytes(const sb_world *world);

// Surveys, loads and adds on this thread until the frustum misses nothing. Returns false with the reason in `diags`.
bool sb_world_fill(sb_world *world, const sb_frustum *frustum, sb_diags *diags);

#ifdef __cplusplus
}
#endif

#endif
