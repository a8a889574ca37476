// A type of vehicle, from its .fiz and its .mmd, and the assets that are made of it. docs/maszyna-vehicles.md
// lists their inputs.
//
// An asset has the body, the low-poly interior, the attachments and the cab as one tree of nodes. A train binds these
// parameters, where the asset has them:
//
//     frontSwivel, rearSwivel      the bogies' turn, in radians
//     frontCoupling, rearCoupling  an sb_mz_coupling
//     direction                    1 if the front leads while the reverser is neutral, -1 if the rear does, 0 if
//     neither
#pragma once

#include "formats/maszyna/model/model.h"
#include "formats/maszyna/vehicle/mmd.h"
#include "formats/maszyna/vehicle/performance.h"

typedef enum sb_mz_coupling { SB_MZ_FREE, SB_MZ_PULLING, SB_MZ_PULLED } sb_mz_coupling;

// The cabs' numbers are the file's.
typedef enum sb_mz_cab { SB_MZ_NO_CAB, SB_MZ_FRONT_CAB, SB_MZ_REAR_CAB } sb_mz_cab;

typedef struct sb_mz_vehicle_type {
    const char *name, *folder;
    sb_mz_fiz fiz;
    sb_mz_mmd mmd;
    sb_mz_mmd_reading reading;
} sb_mz_vehicle_type;

typedef struct sb_mz_vehicle_use {
    sb_mz_cab cab;              // one that the type has
    sb_performance performance; // with no traction, it cannot be driven
    const char *skin; // for a vehicle whose models nothing else shares; otherwise NULL, and its placements have skins
    bool is_in_train; // which gives it an odometer, its couplings and its direction
} sb_mz_vehicle_use;

typedef struct sb_mz_vehicle_asset {
    uint32_t asset;           // SB_NONE if the body's model is of no use
    const sb_mz_model *model; // for its skins; NULL if the body is of another format
} sb_mz_vehicle_asset;

// Reads an .mmd that the importer has entered, and its .fiz unless that is NULL. The name and the skin are those of one
// vehicle, and are the .mmd's `(p1)` and `(p3)`. Returns false after saying why.
bool sb_mz_vehicle_read(sb_mz_install *install, const char *mmd_path, const char *fiz_path, const char *name,
                        const char *skin, sb_mz_vehicle_type *type);
// Whether the .mmd gives that cab a model or controls.
bool sb_mz_has_cab(const sb_mz_vehicle_type *type, sb_mz_cab cab);
// The cab at the end that is asked for, or else the other one; none with the option `cab=none`.
sb_mz_cab sb_mz_choose_cab(const sb_mz_vehicle_type *type, const sb_options *options, bool rear);
// The importer must be in the .mmd. What is missing or not read is reported.
sb_mz_vehicle_asset sb_mz_vehicle_build(sb_mz_install *install, const sb_mz_vehicle_type *type,
                                        const sb_mz_vehicle_use *use);
