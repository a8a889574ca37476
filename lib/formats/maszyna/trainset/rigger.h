// One model of a vehicle: its body or its cab.
//
// The simulator moves a vehicle's submodels by their names, about their own axes. So the source's tree is not kept.
// Trials tell what each mesh does, and it hangs from a *holder*: an empty submodel with the name and the axes that
// make the simulator do the same. All frames here are in the vehicle's own space, with glTF's axes.
#pragma once

#include "formats/formation/trials.h"
#include "formats/maszyna/write/writer.h"

typedef struct sb_mz_range {
    double min_m, max_m;
} sb_mz_range;

// What the models of one train share.
typedef struct sb_mz_workshop {
    sb_exporter *exporter;
    sb_formation formation;    // with lengths over the couplers, and no distance ranges, so that trials see every level
    const sb_model *ranged;    // the same nodes with their ranges
    const sb_mz_range *ranges; // by node id: where the node and all above it are in range
    sb_mz_layout layout;
    sb_mz_textures textures;
    uint8_t *kept; // by node id: a bit for each sb_channel_kind whose drivers a holder stands for

    // Trials. One that would change nothing is `rest`.
    const sb_pose *rest, *by_night;
    const sb_pose *rolled[2];   // by SB_MZ_ROLLED_M, and twice as far
    const sb_pose *doors[2][2]; // left and right; ajar and open
    const sb_pose *lamps[2][2]; // set to go forwards and backwards; with the headlights off and on
} sb_mz_workshop;

#define SB_MZ_ROLLED_M 0.1

typedef struct sb_mz_rigger {
    sb_mz_workshop *shop;
    const sb_vehicle *vehicle;
    sb_arena *arena; // freed with the model
    sb_mz_writer writer;
    sb_affine from_model;       // into the vehicle's space
    sb_indices nodes;           // those with meshes that go into this model
    SB_ARRAY(sb_affine) frames; // by submodel; those of holders
    sb_map holders;
} sb_mz_rigger;

#define SB_MZ_ROOT 0U // the holder of all
// The axes of a submodel that a T3D does not turn.
#define SB_MZ_UPRIGHT ((sb_affine){{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 0, 0}})

#define SB_MZ_RIGGER_LOSE(rigger, code, id, feature, ...)                                                              \
    SB_MZ_LOSE(&(rigger)->writer, code, sb_model_node((rigger)->shop->ranged, id)->name, feature, __VA_ARGS__)

void sb_mz_put_vehicle_file(const sb_mz_workshop *shop, const char *stem, const char *extension, sb_bytes bytes);
// Returns `rest` if the settings would change nothing.
SB_NEVER_NULL const sb_pose *sb_mz_try(sb_arena *arena, const sb_mz_workshop *shop, const sb_trial_setting *settings);

sb_mz_rigger sb_mz_rigger_begin(sb_mz_workshop *shop, const sb_vehicle *vehicle, bool is_turned, bool of_cab);
// The T3D, in the exporter's arena. This ends the rigger.
sb_bytes sb_mz_rigger_finish(sb_mz_rigger *rigger);

// The holder of that name. If it is new, it gets that parent and frame.
uint32_t sb_mz_holder(sb_mz_rigger *rigger, const char *name, uint32_t parent, sb_affine frame);
// A frame whose axis number `own` lies along `direction`.
sb_affine sb_mz_frame_along(int own, sb_vec3 direction, sb_vec3 origin);
// Adds a node's mesh as it is in a trial, unless it is hidden there. `piece` is optional, and stands for the mesh.
void sb_mz_hang(sb_mz_rigger *rigger, uint32_t node, const sb_pose *poses, uint32_t holder, const sb_mesh *piece);
// Adds it under `NAME_on` as it is in one trial, and under `NAME_off` as it is in the other.
void sb_mz_hang_lamp(sb_mz_rigger *rigger, uint32_t node, const sb_pose *on, const sb_pose *off, uint32_t parent,
                     const char *name);
// Notes that holders stand for the drivers of that kind, on this node and above it.
void sb_mz_keep(sb_mz_rigger *rigger, uint32_t node, sb_channel_kind kind);

sb_screw sb_mz_motion_between(const sb_mz_rigger *rigger, uint32_t node, const sb_pose *from, const sb_pose *to);
bool sb_mz_looks_differ(uint32_t node, const sb_pose *a, const sb_pose *b);
// Round the node's mesh at rest.
sb_box sb_mz_box_of(const sb_mz_rigger *rigger, uint32_t node);
// The point of a motion's line that is nearest to the node's mesh; or with no line, the middle of that mesh.
sb_vec3 sb_mz_pivot_of(const sb_mz_rigger *rigger, uint32_t node, const sb_screw *motion);

// ---- doors.c

typedef enum sb_mz_door_kind { SB_MZ_SLIDING, SB_MZ_HINGED, SB_MZ_PLUGGING } sb_mz_door_kind;

// All of a vehicle's doors open in one way, and equally far.
typedef struct sb_mz_doors {
    sb_mz_door_kind kind;
    double travel; // metres, or degrees; 0 if there are no doors
    double plug_m;
    uint32_t counts[2]; // on the left and on the right
} sb_mz_doors;

sb_mz_doors sb_mz_measure_doors(const sb_mz_rigger *rigger);
// Hangs the node if it is a door, and returns whether it is.
bool sb_mz_hang_door(sb_mz_rigger *rigger, sb_mz_doors *doors, uint32_t node, uint32_t parent);

// ---- body.c, cab.c and fiz.c

typedef struct sb_mz_body {
    sb_bytes model;
    uint32_t axles; // that turn
    double wheel_m; // their diameter
    sb_mz_doors doors;
} sb_mz_body;

sb_mz_body sb_mz_write_body(sb_mz_workshop *shop, const sb_vehicle *vehicle, bool is_turned);
// The model of the driver's cab. Its controls are printed as lines of the `.mmd`.
sb_bytes sb_mz_write_cab(sb_mz_workshop *shop, sb_writer *mmd);

// Prints the `.fiz` of a vehicle of the formation. `bodies` has them all.
void sb_mz_print_fiz(sb_writer *out, const sb_formation *formation, const sb_mz_body *bodies, uint32_t vehicle,
                     double gauge_m);
// Where no notch overcomes the resistance any longer, in whole km/h.
double sb_mz_top_speed_km_h(const sb_formation *formation);
// Reports how the train will drive otherwise than its source.
void sb_mz_report_physics(sb_exporter *exporter, const sb_formation *formation);

// ---- losses.c

// Call it once every model has been written.
void sb_mz_report_train_losses(const sb_mz_workshop *shop);
