// A Remastered ship's COLLADA document. dae.c reads its nodes, dae_mesh.c its geometry, dae_material.c its
// materials, and dae_clips.c its channels.
#pragma once

#include "formats/homeworld/ship.h"
#include "io/xml.h"

typedef SB_ARRAY(double) sb_dae_numbers;

// An element with an id, and what has been made of it.
typedef struct sb_dae_item {
    const sb_xml *element;
    uint32_t made; // its joint, mesh or material, by the element's kind; or SB_NONE
    bool read;
    sb_dae_numbers numbers; // the content of a <source>
} sb_dae_item;

// Image files are read into a scene of their own, since most are only what maps are made from.
typedef struct sb_dae_images {
    sb_importer importer;
    SB_ARRAY(const sb_image *) fixed; // a copy of each of that scene's, which does not move
} sb_dae_images;

typedef struct sb_dae {
    sb_hw_ship *ship;
    sb_arena *arena;
    sb_diags *diags;
    const char *path;
    SB_ARRAY(sb_dae_item) items;
    sb_map ids; // from an element's name, a space and its id: exporters give a node and its geometry one id
    sb_dae_images *images;
    double frame_rate_hz;
} sb_dae;

// A table of numbers. `count` is 0 if the source is missing.
typedef struct sb_dae_source {
    const double *at;
    uint32_t count, stride;
} sb_dae_source;

// The element of this kind that `url` names, with or without a `#`; or NULL. `url` may be NULL.
sb_dae_item *sb_dae_find(const sb_dae *dae, const char *kind, const char *url);
// The numbers in an element's text. A word that is no number counts as 0, with a warning. `element` may be NULL.
sb_dae_numbers sb_dae_numbers_of(const sb_dae *dae, const sb_xml *element);
// The first <input> of `parent` with this semantic, or NULL.
const sb_xml *sb_dae_input(const sb_xml *parent, const char *semantic);
// What an <input> refers to, if that has at least `width` numbers to a row. `input` may be NULL.
sb_dae_source sb_dae_source_of(const sb_dae *dae, const sb_xml *input, uint32_t width);
// The value of `KEY[value]` in a name made of such fields, or NULL.
const char *sb_dae_field(sb_arena *arena, const char *name, const char *key);

// The scene's mesh for an <instance_geometry>, or SB_NONE.
uint32_t sb_dae_mesh(const sb_dae *dae, const sb_xml *instance, const char *name);
// The scene's material for a symbol in that instance's faces.
uint32_t sb_dae_material(const sb_dae *dae, const sb_xml *instance, const char *symbol);
// Gives the ship's clips the channels that move within them. Returns false past a limit.
bool sb_dae_read_channels(const sb_dae *dae, const sb_xml *root);
