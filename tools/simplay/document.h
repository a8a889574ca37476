// Something that the user has opened, on its way to a package that can be played.
#pragma once

#include "simbake/base/hash.h"
#include "simplay/task.h"
#include "simplay/watcher.h"

typedef struct request {
    const char *path;  // a package, or any source, folder or archive
    const char *asset; // NULL for the first of a package, or the only one of a folder
    sb_names flags;    // for simbake
    sb_names choices;  // the assets of a folder or an archive that has several
} request;

typedef enum document_state {
    DOCUMENT_BAKING,
    DOCUMENT_LISTING, // the bake has failed, perhaps for want of a choice
    DOCUMENT_READY,
    DOCUMENT_AMBIGUOUS, // one of `asked.choices` must be picked
    DOCUMENT_FAILED,
} document_state;

typedef struct document {
    sb_arena *arena;
    request asked;
    document_state state;
    task *bake; // NULL for a package, which plays as it is
    task *listing;
    sb_arena *storage; // of a baked package's folder
    const char *package;
    sb_digest digest; // of a baked package
    int64_t started_ns;
    watcher *watcher; // of the sources, once they have been read
} document;

// Copies the request. A source is baked into a temporary folder, which goes when the document's arena is freed.
SB_NEVER_NULL document *document_open(sb_arena *parent, const request *asked);
// Moves the work on, waiting up to `limit_s`. Returns whether there is more to come.
bool document_poll(document *d, double limit_s);
// Returns true once for each edit of the sources of a document that is ready, or has failed.
bool document_was_edited(document *d);

// If `next` has baked to the same package as `d`, this hands it that of `d`, which a player may be reading.
bool document_take_package(document *next, document *d);

// Starts `simbake convert` on what was asked for.
SB_NEVER_NULL task *request_convert(sb_arena *arena, const request *asked, const char *to);
// The last part of the asset's path, or else of the request's.
SB_NEVER_NULL const char *request_name(sb_arena *arena, const request *asked);
