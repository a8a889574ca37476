// Building a 2D panel: flat elements in layers, a metre in front of an eye at the origin.
//
// Places and sizes are in the panel's pixels, with y growing downwards. Angles run clockwise from the top.
#pragma once

#include "formats/openbve/common/cfg.h"

#define SB_LIMIT_PANEL_SHAPES 100000U // pictures, and frames of counters and gauges, in one panel

// The width of the simulator's screen a metre from the eye, at 4:3 and its usual 45 degrees from top to bottom.
#define SB_PANEL_SCREEN_WIDTH_M 1.1046

#define SB_PANEL_BLUE ((sb_rgba){0, 0, 255, 255})
#define SB_PANEL_WHITE ((sb_rgba){255, 255, 255, 255})

typedef struct sb_panel_rect {
    double left, top, width, height;
} sb_panel_rect;

// What a shape is painted with.
typedef struct sb_panel_paint {
    const char *name;
    uint32_t day, night;  // images, or SB_NONE
    double width, height; // of `day`
    sb_rgba color;
    bool repeats;
} sb_panel_paint;

typedef struct sb_panel_frame {
    double resolution;       // the pixels across the simulator's screen
    sb_panel_rect seen;      // what the driver's view takes in
    double ahead_x, ahead_y; // the pixel that lies straight ahead along the track
} sb_panel_frame;

typedef struct sb_panel {
    sb_importer *importer;
    sb_diags *diags;
    sb_arena *scratch;
    const char *path, *folder; // of the panel's file, and of the train
    sb_builder builder;
    sb_panel_frame frame;

    uint32_t parent;     // of the next element
    uint32_t dim_parent; // below that, for elements with no image for the night; SB_NONE until there is one
    SB_ARRAY(struct sb_panel_element) elements;
    sb_map names;
    uint32_t shapes; // past SB_LIMIT_PANEL_SHAPES there has been an error
} sb_panel;

// Both return the asset, or SB_NONE after saying why. The first also reads the <Panel> of `panel.xml`.
uint32_t sb_panel2_read(sb_importer *importer, const char *folder, const sb_cfg *file);
uint32_t sb_panel_cfg_read(sb_importer *importer, const char *folder, const sb_cfg *file, uint32_t power_notches);

// Whether the asset is a 2D panel, and so belongs at the driver's eye and not in the middle of the car.
bool sb_panel_is_flat(const sb_asset *asset);

// ---- For those two readers

// The caller fills in `frame` before adding elements.
sb_panel sb_panel_begin(sb_importer *importer, const char *folder, const char *path);
// Returns the asset, with the view `driver`; or SB_NONE.
uint32_t sb_panel_finish(sb_panel *panel);

static inline sb_panel_paint sb_panel_plain(const char *name, sb_rgba color) {
    return (sb_panel_paint){.name = name, .day = SB_NONE, .night = SB_NONE, .color = color};
}
// The image that a key names. If `key` is NULL, empty or at fault, the paint's `day` is SB_NONE.
sb_panel_paint sb_panel_load(sb_panel *panel, const sb_cfg *key, sb_rgba transparent);
// The same, with a warning if the section lacks the key.
sb_panel_paint sb_panel_require(sb_panel *panel, const sb_cfg *section, const char *names, sb_rgba transparent);

// Meshes, placed from their element's origin. Each is SB_NONE if there is nothing to draw.

// `texels` of the image, stretched over `place`.
uint32_t sb_panel_quad(sb_panel *panel, const sb_panel_paint *paint, sb_panel_rect texels, sb_panel_rect place);
// The whole image at its own size, with its top left corner at the origin.
uint32_t sb_panel_picture(sb_panel *panel, const sb_panel_paint *paint);
// A plain needle that points up.
uint32_t sb_panel_pointer(sb_panel *panel, const sb_panel_paint *paint, double tip, double tail, double half_width);

// Adds an element with its origin at `at`, and returns its node. Higher layers cover lower ones, and within a layer
// later elements cover earlier ones. `mesh` may be SB_NONE.
uint32_t sb_panel_add(sb_panel *panel, const sb_panel_paint *paint, double layer, sb_vec3 at, uint32_t mesh);

// Adds the element of a <Touch>, which is never drawn.
void sb_panel_add_touch(sb_panel *panel, const sb_cfg *touch, double layer, sb_vec3 at);

// These make an element move.

// Shows the mesh whose number the formula gives, or none.
void sb_panel_switch(sb_panel *panel, uint32_t node, const uint32_t *meshes, uint32_t count, sb_formula state);
// The same for `count` frames of an image, of which each lies `step` from the one before.
void sb_panel_switch_frames(sb_panel *panel, uint32_t node, const sb_panel_paint *paint, sb_panel_rect first,
                            sb_vec3 step, double count, sb_formula state);
void sb_panel_turn(sb_panel *panel, uint32_t node, sb_formula angle_rad, sb_damper damper);

// A square of one colour that hides the part of a dial from an angle to `last_rad`.
typedef struct sb_panel_shutter {
    double radius, first_rad, last_rad;
    double steps; // from the first angle to the last; 0 if it moves smoothly
} sb_panel_shutter;
void sb_panel_shut(sb_panel *panel, uint32_t node, const sb_panel_paint *paint, sb_panel_shutter shutter,
                   sb_formula angle_rad);
