// What the files that give a vehicle its drivers share.
#pragma once

#include "base/number.h"
#include "formats/maszyna/vehicle/vehicle.h"

// One of the models that the vehicle is made of.
typedef struct sb_mz_component {
    const sb_mz_model *model; // or NULL
    uint32_t first;           // the node of its first submodel
} sb_mz_component;

// What a node needs besides its parent. Each is SB_NONE if there is none.
typedef struct sb_mz_links {
    uint32_t last_child; // the one that the simulator calls its child
    uint32_t older_sibling;
} sb_mz_links;

typedef struct sb_mz_rig {
    sb_arena *arena; // for working memory
    sb_diags *diags;
    const sb_mz_vehicle_type *type;
    const sb_mz_vehicle_use *use;
    const sb_mz_model *whole; // its submodels are the asset's first nodes
    sb_mz_component body, interior, cab;
    sb_builder builder;

    sb_mz_links *links; // for each submodel
    bool *is_switched;  // likewise: a driver shows and hides it
    bool *is_heard;     // for each statement: it gave the vehicle a sound
} sb_mz_rig;

// The kinds of parts that `animations:` counts, by their places in it.
typedef enum sb_mz_part_kind {
    SB_MZ_WHEELS = 0,
    SB_MZ_DOORS = 1,
    SB_MZ_PANTOGRAPHS = 5,
    SB_MZ_STEPS = 7,
    SB_MZ_MIRRORS = 8,
    SB_MZ_WIPERS = 9,
} sb_mz_part_kind;

#define SB_MZ_OWN_X ((sb_vec3){1, 0, 0})
#define SB_MZ_OWN_Y ((sb_vec3){0, 1, 0})
#define SB_MZ_OWN_Z ((sb_vec3){0, 0, 1})

// Opens the asset of `whole`, and fills in the rest of the rig from it.
void sb_mz_rig_begin(sb_mz_rig *rig, sb_mz_install *install);
// Hides the lamps that nothing lights, and returns the finished asset.
uint32_t sb_mz_rig_finish(sb_mz_rig *rig);

// As sb_formula_of(), but a vehicle's usual inputs are declared with their units and ranges.
sb_formula sb_mz_rig_formula(sb_mz_rig *rig, const char *format, ...) SB_PRINTF(2, 3);

// The node of a component's submodel whose name is `name` and then `suffix`; or SB_NONE.
uint32_t sb_mz_rig_find(const sb_mz_rig *rig, sb_mz_component component, const char *name, const char *suffix);
// How many parts of a kind the body may have.
uint32_t sb_mz_rig_count(const sb_mz_rig *rig, sb_mz_part_kind kind);
// The body's part that is named by the value of `prefix`, a number and `suffix`; or SB_NONE.
uint32_t sb_mz_rig_part(const sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number, const char *suffix);
// The statement of the models section with this key, or NULL.
const sb_mz_statement *sb_mz_rig_statement(const sb_mz_rig *rig, const char *key);
uint32_t sb_mz_rig_child(const sb_mz_rig *rig, uint32_t node);

// The functions below take formulas as text, and do nothing to a node that is SB_NONE.

void sb_mz_rig_turn(sb_mz_rig *rig, uint32_t node, sb_vec3 axis, const char *amount, double unit_rad);
void sb_mz_rig_move(sb_mz_rig *rig, uint32_t node, sb_vec3 axis, const char *amount, double unit_m);
void sb_mz_rig_show(sb_mz_rig *rig, uint32_t node, const char *shown);
// Shows `NAME_on` or `NAME_off`. Returns whether the component has either.
bool sb_mz_rig_lamp(sb_mz_rig *rig, sb_mz_component component, const char *name, const char *lit);

// Each of these has a file of its own.
void sb_mz_rig_body(sb_mz_rig *rig);
void sb_mz_rig_lamps(sb_mz_rig *rig);
void sb_mz_rig_pantographs(sb_mz_rig *rig);
void sb_mz_rig_cab(sb_mz_rig *rig);
void sb_mz_rig_sounds(sb_mz_rig *rig, sb_mz_install *install);
