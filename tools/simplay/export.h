// Writing what is open for another program, into a new folder that is laid out as that program expects.
#pragma once

#include "simbake/play/genre.h"
#include "simplay/document.h"

typedef struct export_target {
    const char *title;
    const char *suffix; // of the new folder's name
    // The main file's path below that folder, for an object, a train and a world. `*` stands for the name.
    const char *object, *train, *world;
    bool plain_names; // the program wants them in lower case, without blanks
} export_target;

enum { EXPORT_TARGETS = 5 };
extern const export_target export_targets[EXPORT_TARGETS];

typedef struct export_job {
    sb_arena *arena;
    const export_target *target;
    const char *folder, *file;
    task *task;
} export_job;

// Where exports go unless the user says otherwise.
SB_NEVER_NULL const char *export_home(sb_arena *arena);
// Writes into a folder below `home` that does not exist yet, so nothing is replaced. Freeing the job's arena before
// its task has ended removes that folder again.
SB_NEVER_NULL export_job *export_start(sb_arena *parent, const request *what, sb_genre genre,
                                       const export_target *target, const char *home);
// Shows the job's folder in the system's file manager.
void export_show(const export_job *job);
