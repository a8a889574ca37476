#include "simplay/export.h"

#include "simbake/base/bytes.h"
#include "simbake/base/os/os.h"
#include "simbake/base/path.h"
#include "simplay/os/desktop.h"

#include <SDL.h>

const export_target export_targets[EXPORT_TARGETS] = {
    {"OpenBVE", "openbve", "*.animated", "Train/*/extensions.cfg", "Railway/Route/*.csv"},
    {"MaSzyna", "maszyna", "models/*.t3d", "dynamic/simbake/*/*.mmd", "scenery/*.scn", .plain_names = true},
    {"glTF", "gltf", "*.glb", "*.glb", "*.glb"},
    {"Package", "package", "*.sbpk", "*.sbpk", "*.sbpk"},
    {"Web page", "web", "*.html", "*.html", "*.html"},
};

const char *export_home(sb_arena *arena) {
    return sb_path_join(arena, desktop_documents(arena), "simbake");
}

static const char *new_folder(sb_arena *arena, const char *home, const char *name, const char *suffix) {
    const char *first = sb_path_join(arena, home, sb_sprintf(arena, "%s-%s", name, suffix)), *folder = first;
    for (unsigned number = 2; sb_os_stat(folder).kind != SB_FILE_MISSING; number++)
        folder = sb_sprintf(arena, "%s-%u", first, number);
    return folder;
}

static const char *plain_name(sb_arena *arena, const char *name) {
    char *plain = sb_str_lower(arena, sb_str_of(name)), *end = plain;
    for (const char *c = plain; *c; c++) {
        if (sb_is_letter(*c) || sb_is_digit(*c) || *c == '-')
            *end++ = *c;
        else if (end > plain && end[-1] != '_')
            *end++ = '_';
    }
    *end = '\0';
    return *plain ? plain : "asset";
}

// Every train's files are called `train.dat` and the like, and its name is its folder's.
static const char *name_of(sb_arena *arena, const request *what, sb_genre genre) {
    const char *name = request_name(arena, what), *real = sb_os_real_path(arena, what->path);
    const char *file = sb_path_join(arena, real ? real : what->path, what->asset ? what->asset : "");
    if (genre == SB_GENRE_TRAIN && sb_has_extension(name, "dat cfg xml"))
        name = sb_path_name(sb_path_folder(arena, sb_path_normal(arena, file)));
    return sb_path_safe_name(arena, sb_path_stem(name));
}

static const char *main_file(sb_arena *arena, const export_target *target, sb_genre genre, const char *name) {
    const char *pattern = genre == SB_GENRE_WORLD   ? target->world
                          : genre == SB_GENRE_TRAIN ? target->train
                                                    : target->object;
    name = target->plain_names ? plain_name(arena, name) : name;
    sb_writer path = {.arena = arena};
    for (; *pattern; pattern++)
        sb_print(&path, *pattern == '*' ? "%s" : "%.1s", *pattern == '*' ? name : pattern);
    return sb_writer_text(&path);
}

// Windows can only kill simbake, which then leaves its unfinished files behind.
static void tidy(void *context) {
    const export_job *job = context;
    if (job->task && job->task->running)
        sb_os_remove_tree(job->folder);
    else
        sb_os_remove(job->folder); // if nothing was written
}

export_job *export_start(sb_arena *parent, const request *what, sb_genre genre, const export_target *target,
                         const char *home) {
    sb_arena *arena = sb_arena_child(parent);
    const char *name = name_of(arena, what, genre);
    export_job *job = SB_NEW(arena, export_job, 1);
    *job = (export_job){arena, target, new_folder(arena, home, name, target->suffix)};
    job->file = sb_path_join(arena, job->folder, main_file(arena, target, genre, name));
    const char *error = sb_os_make_folder(arena, job->folder); // at once, so that no other window picks that name
    if (error) {
        job->task = task_refused(arena, "cannot-write", sb_sprintf(arena, "cannot make %s", job->folder), error);
        return job;
    }
    sb_defer(arena, tidy, job); // which comes after the task has stopped
    job->task = request_convert(arena, what, job->file);
    return job;
}

void export_show(const export_job *job) {
    const char *path = sb_os_real_path(job->arena, job->folder);
    sb_writer url = {.arena = job->arena};
    sb_put_text(&url, path && *path == '/' ? "file://" : "file:///");
    for (const char *c = path; c && *c; c++)
        sb_print(&url, sb_is_letter(*c) || sb_is_digit(*c) || strchr("/:-_.", *c) ? "%c" : "%%%02X", (uint8_t)*c);
    if (path)
        SDL_OpenURL(sb_writer_text(&url));
}
