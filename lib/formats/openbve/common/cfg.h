// OpenBVE's `.cfg` files as a tree: sections that hold `key = value` lines. Where an XML file says the same things, it
// becomes the same tree, and one reader serves both.
//
// `names` is always a list of spellings such as "Hand|Needle", and letter case does not matter. Of two equal keys the
// first counts. A faulty value gets a warning, and is then treated as absent.
#pragma once

#include "formats/import.h"
#include "io/xml.h"

typedef struct sb_cfg sb_cfg;
struct sb_cfg {
    sb_str name; // without its spaces
    sb_str value;
    sb_location where, value_where;
    SB_ARRAY(sb_cfg) children;
};

// The sections of a file. What stands before the first, such as `Version 1.0`, is skipped. Returns false after
// sb_import_refuse().
bool sb_cfg_read(sb_importer *importer, const char *path, sb_cfg *file);
sb_cfg sb_cfg_of_xml(sb_arena *arena, const sb_xml *element);

bool sb_cfg_is(const sb_cfg *entry, const char *names);
// NULL if there is none. `parent` may be NULL.
const sb_cfg *sb_cfg_child(const sb_cfg *parent, const char *names);
// Warns of each child that is not one of `names`.
void sb_cfg_check_keys(sb_diags *diags, const sb_cfg *section, const char *names);

// ---- The values of a section's keys

// Empty if the key is absent.
sb_str sb_cfg_text(const sb_cfg *section, const char *names);
bool sb_cfg_flag(const sb_cfg *section, const char *names);
double sb_cfg_number(sb_diags *diags, const sb_cfg *section, const char *names, double fallback);
// Two or three numbers with commas between them. The rest of the result is from `fallback`.
sb_vec3 sb_cfg_vector(sb_diags *diags, const sb_cfg *section, const char *names, unsigned count, sb_vec3 fallback);
// `#RRGGBB` or `red, green, blue`. `text` is the key's value, or a part of it.
sb_rgba sb_cfg_parse_color(sb_diags *diags, sb_str text, sb_location where, sb_rgba fallback);
sb_rgba sb_cfg_color(sb_diags *diags, const sb_cfg *section, const char *names, sb_rgba fallback);
