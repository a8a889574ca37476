// Which files simbake may replace or remove: those that it wrote, and that nobody has edited since.
//
// A build knows them from its log. Other commands keep a list in the folder `.simbake`, beside what they write.
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "base/outputs.h"

typedef struct sb_owned_file {
    const char *name; // from the folder that was written into
    sb_digest digest;
} sb_owned_file;

typedef struct sb_ownership {
    sb_arena *arena;
    SB_ARRAY(sb_owned_file) files;
    sb_map index; // of a name and a digest together
} sb_ownership;

static inline sb_ownership sb_ownership_in(sb_arena *arena) {
    return (sb_ownership){.arena = arena, .index.arena = arena};
}
void sb_ownership_add(sb_ownership *owned, const char *name, sb_digest digest);

// What stands where a file is to go.
typedef enum sb_occupant {
    SB_OCCUPANT_NONE,
    SB_OCCUPANT_OURS,
    SB_OCCUPANT_EQUAL,   // not ours, but it has the very bytes
    SB_OCCUPANT_FOREIGN, // any other file, or a link, a folder or a device
} sb_occupant;

// `name` is what `owned` would call the output. Threads may ask at once.
sb_occupant sb_occupant_of(sb_arena *scratch, const sb_ownership *owned, const char *name, const sb_output *output);
// Reports that a foreign file is kept, and that --force would replace it. Returns false.
bool sb_refuse_foreign(sb_diags *diags, const char *path);

// ---- Lists

// The path of the list called `title` in `folder`.
SB_NEVER_NULL const char *sb_ownership_path(sb_arena *arena, const char *folder, const char *title);
// A list that is missing is empty, and a line that is damaged is passed over. The names may be a stranger's.
sb_ownership sb_ownership_read(sb_arena *arena, const char *path);
// The list as a file, to commit with those that it names. Returns false, with an error, if `path` leads through a link.
bool sb_ownership_output(const sb_ownership *owned, const char *path, sb_output *output, sb_diags *diags);

// ---- Files that come in several lots, and have no other names to take

typedef struct sb_destination {
    const char *folder, *list;
    sb_ownership owned;
    const sb_names *sources;
    bool force, changed;
} sb_destination;

// `title` names the list. `sources` may be NULL.
sb_destination sb_destination_open(sb_arena *arena, const char *folder, const char *title, const sb_names *sources,
                                   bool force);
// Writes all of these files, whose paths are from the folder; or none, if a foreign file is in the way.
bool sb_destination_put(sb_destination *destination, const sb_outputs *files, sb_diags *diags);
// Saves the list, without the files that are gone.
bool sb_destination_close(sb_destination *destination, sb_diags *diags);
