// The writer: a scene becomes the submodels that the readers know, and those become T3D or E3D. What a model file
// cannot hold by itself, the modes of its lights and the events that move its parts, goes into an include.
#pragma once

#include "base/files.h"
#include "formats/export.h"
#include "formats/maszyna/model/submodels.h"
#include "formats/maszyna/write/survey.h"

// Writes a T3D or an E3D, as the path's extension says, with its textures and the scenery that controls it.
bool sb_mz_write(sb_exporter *exporter);

// ---- Internal to this folder

// The output's paths, spelt as the simulator's files refer to them.
typedef struct sb_mz_layout {
    const char *root;  // of the installation, from the model's folder: empty, or some `../`
    const char *model; // below `models`, or in the root
    const char *title; // of the folder in `textures`, and of the two files in `scenery`
    // A vehicle's textures lie beside its models: this is their folder from the main file's, and `title` begins their
    // names. It is NULL for a scenery's model.
    const char *vehicle_folder;
    bool in_world; // it is one of a scenery's many models, which share `title`
} sb_mz_layout;

typedef struct sb_mz_lamp {
    uint32_t output; // the first switch that it serves; SB_NONE while the light is free
    int half;        // the half that this switch is in
    bool own;        // the source has this light under this number
    uint32_t submodels[2];
} sb_mz_lamp;

// A submodel that events move along or about its own Y.
typedef struct sb_mz_mover {
    uint32_t submodel;
    uint32_t motion; // in the survey; SB_NONE for a part that spins for ever
    bool turns;
    double scale; // from the motion's unit to degrees or metres; of a spin, its degrees a second
} sb_mz_mover;

typedef struct sb_mz_texture {
    const char *map; // NULL if it could not be written
    sb_mz_pass pass;
} sb_mz_texture;

// The textures that have been written, which the models of one output share.
typedef struct sb_mz_textures {
    sb_map keys, names;
    SB_ARRAY(sb_mz_texture) list;
} sb_mz_textures;

static inline sb_mz_textures sb_mz_textures_new(sb_arena *arena) {
    return (sb_mz_textures){.keys.arena = arena, .names.arena = arena};
}

typedef struct sb_mz_writer {
    sb_exporter *exporter;
    sb_arena *arena;
    bool binary;
    sb_mz_layout layout;
    const sb_model *model;
    sb_mz_survey survey;

    sb_mz_submodels submodels;
    sb_map names; // of submodels
    sb_mz_lamp lamps[SB_MZ_LIGHTS];
    SB_ARRAY(sb_mz_mover) movers;
    sb_mz_textures *textures;
    SB_ARRAY(struct sb_mz_texture_job) texture_jobs; // for the last of `textures`, which are not written yet
} sb_mz_writer;

// A writer with no submodels yet, which works in `arena`. Its textures go to the exporter, in the exporter's arena.
sb_mz_writer sb_mz_writer_for(sb_exporter *exporter, sb_arena *arena, const sb_model *model, sb_mz_layout layout,
                              sb_mz_textures *textures);
// Surveys the whole model as `play` sets it, makes its submodels, and reports what a model cannot hold.
void sb_mz_write_model(sb_mz_writer *writer, const sb_play *play);

#define SB_MZ_LOSE(writer, code, node, feature, ...)                                                                   \
    sb_lose((writer)->exporter->diags, code, sb_in_file((writer)->exporter->path), node, feature, __VA_ARGS__)

// A unique submodel name based on `name`, which has no special meaning to the simulator.
SB_NEVER_NULL const char *sb_mz_claim_name(sb_mz_writer *writer, const char *name);
// Reduces a name to lower-case letters, digits, '-' and '_', for a file or an event.
SB_NEVER_NULL const char *sb_mz_plain_name(sb_arena *arena, sb_str name);

// Warns if a binary model beside this new text one would be loaded in its place.
void sb_mz_report_hiding_e3d(sb_files *files, const char *path, sb_diags *diags);

// ---- nodes.c

void sb_mz_write_nodes(sb_mz_writer *writer);
// The nearest rigid transform (rotation and translation) whose Z lies along that of `m`.
sb_affine sb_mz_rigid(const sb_affine *m);

// ---- meshes.c and textures.c

// A node's mesh as it is to be drawn.
typedef struct sb_mz_piece {
    uint32_t node;     // the model's
    uint32_t submodel; // which takes the first material; the others become its children
    sb_affine tail;    // from the mesh's space to that submodel's
    float color[4], emission, uv_offset[2];
    double threshold;    // the luminance below which it glows, or below which stars show
    const sb_mesh *mesh; // optional: a piece of the node's mesh, to write in its place
    bool reversed;       // as in its pose
} sb_mz_piece;

void sb_mz_write_mesh(sb_mz_writer *writer, const sb_mz_piece *piece);
bool sb_mz_is_stars(const sb_scene *scene, const sb_part *part);
// Returns a submodel's `texture`: the material's image with its colour and alpha worked in, or a plain one if it has
// none.
uint32_t sb_mz_want_texture(sb_mz_writer *writer, const sb_material *material, const char *node);
// Encodes the wanted textures on all cores, adds their files, and gives the submodels their maps.
void sb_mz_write_textures(sb_mz_writer *writer);

// ---- clocks.c

typedef struct sb_mz_hand {
    sb_mz_anim anim;   // SB_MZ_ANIM_FALSE if no word fits
    double direction;  // 1 or -1
    double offset_rad; // the driver's value is this plus `direction` times the word's angle
    double error_rad;  // the worst in a day
} sb_mz_hand;

// Finds the `Anim:` word of the clock hand that a turn driver matches. `own` is the word that the source had, if any.
sb_mz_hand sb_mz_fit_hand(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_mz_anim own);

// ---- scenery.c

// The include that places a model.
typedef struct sb_mz_include {
    sb_bytes text;       // empty if the model has no lights or events, and so needs none
    const char **events; // by case of the survey: what follows the placement's name and a `_`; or NULL
} sb_mz_include;

// For a model in a world. After NAME X Y Z HEADING it takes the pitch, the roll, and the greatest and least distance.
sb_mz_include sb_mz_write_include(sb_mz_writer *writer, const char *name);
// What messages call the model's include.
SB_NEVER_NULL const char *sb_mz_include_name(const sb_mz_writer *writer);
// A plain name that the simulator does not take for that of an event which starts by itself.
SB_NEVER_NULL const char *sb_mz_event_name(sb_arena *arena, const char *name);
// Adds an include that places the model and a scenery that demonstrates it, unless the model is static.
void sb_mz_write_scenery(sb_mz_writer *writer);
