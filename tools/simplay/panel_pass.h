// What the parts of the panel share. Each pass lays all of them out, draws them, and hands them one event.
#pragma once

#include "simbake/base/map.h"
#include "simbake/play/input_groups.h"
#include "simplay/panel.h"
#include "simplay/widgets.h"

#define MARGIN 14.0F
#define CARD ((sb_rgba){30, 34, 42, 240})
#define BACKDROP ((sb_rgba){20, 23, 29, 255})
#define INPUT_SEARCH "Search"
#define ASSET_SEARCH "Search the assets"

typedef struct sidebar {
    sb_arena *arena; // of the groups
    uint32_t load;   // the player's count when they were made
    sb_input_groups groups;
    sb_map folded; // by title: the sections that the user has opened (0) or closed (1)
    char search[64];
    float scroll, content_height;
} sidebar;

typedef struct cards {
    uint32_t first_row; // of the open card's list
    const void *listed; // what that counts rows of
    char search[64];
} cards;

struct panel {
    player *player;
    session *session; // NULL in a screenshot
    ui ui;
    sb_arena *canvas_arena;
    float scale, width; // of the whole window, in points
    sidebar sidebar;
    cards cards;

    // Of this pass.
    sb_arena *scratch;
    bool pointed_at;
    float floor;      // the notices stand on it
    uint32_t to_open; // an asset of the package that was clicked, or SB_NONE
};

// Where the picture begins.
float panel_left(const panel *self);
// Draws the paper, and has rows go on it.
void begin_card(panel *self, rect box);

// sidebar.c
void show_sidebar(panel *self);
float input_height(const sb_input *input);
void show_input(panel *self, const sb_input *input);

// cards.c: where to drop a file, and what the session is doing.
void show_cards(panel *self);

// overlays.c: the figures, the notices, a part's card and the keys.
void show_overlays(panel *self);
bool notices_are_fading(const player *p);
