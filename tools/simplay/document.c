#include "simplay/document.h"

#include "simbake/base/os/building.h"
#include "simbake/base/os/os.h"
#include "simbake/base/os/process.h"
#include "simbake/base/path.h"

// ---- Requests

static sb_names copy_names(sb_arena *arena, const sb_names *names) {
    sb_names copy = {0};
    for (uint32_t i = 0; i < names->count; i++)
        SB_PUSH(arena, &copy, sb_copy(arena, names->at[i]));
    return copy;
}

// `command` ends at a NULL, and `to` is optional.
static task *run_simbake(sb_arena *arena, const request *asked, const char *const *command, const char *to) {
    sb_names words = {0};
    for (; *command; command++)
        SB_PUSH(arena, &words, *command);
    for (uint32_t i = 0; i < asked->flags.count; i++)
        SB_PUSH(arena, &words, asked->flags.at[i]);
    SB_PUSH(arena, &words, "--");
    SB_PUSH(arena, &words, asked->path);
    if (to)
        SB_PUSH(arena, &words, to);
    return task_start(arena, &words);
}

task *request_convert(sb_arena *arena, const request *asked, const char *to) {
    const char *command[] = {"convert", "--progress", asked->asset ? "--asset" : NULL, asked->asset, NULL};
    return run_simbake(arena, asked, command, to);
}

const char *request_name(sb_arena *arena, const request *asked) {
    const char *name = sb_path_name(sb_path_normal(arena, asked->asset ? asked->asset : ""));
    const char *real = sb_os_real_path(arena, asked->path);
    return *name ? name : sb_path_name(real ? real : sb_path_normal(arena, asked->path));
}

// A package inside an archive is a source like any other.
static bool plays_as_it_is(sb_arena *arena, const request *asked) {
    const char *folder = sb_path_folder(arena, asked->path);
    return sb_has_extension(asked->path, "sbpk") && !asked->flags.count &&
           (!*folder || sb_os_stat(folder).kind == SB_FILE_FOLDER);
}

// ---- Documents

static void start_baking(document *d) {
    d->storage = sb_arena_child(d->arena);
    const char *folder, *error = sb_os_temporary_folder(d->storage, &folder);
    if (error) {
        d->bake = task_refused(d->arena, "cannot-write", "cannot make a temporary folder", error);
        return;
    }
    d->package = sb_path_join(d->storage, folder, "play.sbpk");
    d->started_ns = sb_os_time_ns();
    d->bake = request_convert(sb_arena_child(d->arena), &d->asked, d->package); // which stops before the folder goes
}

document *document_open(sb_arena *parent, const request *asked) {
    sb_arena *arena = sb_arena_child(parent);
    document *d = SB_NEW(arena, document, 1);
    d->arena = arena;
    d->asked = (request){sb_copy(arena, asked->path), asked->asset ? sb_copy(arena, asked->asset) : NULL,
                         copy_names(arena, &asked->flags), copy_names(arena, &asked->choices)};
    if (plays_as_it_is(arena, asked)) {
        d->state = DOCUMENT_READY;
        d->package = d->asked.path;
        d->watcher = watcher_new(arena, &(sb_names){.at = &d->package, .count = 1}, INT64_MAX);
    } else {
        start_baking(d);
    }
    return d;
}

static sb_digest digest_of_file(sb_arena *arena, const char *path) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_bytes bytes = {0};
    sb_digest digest = sb_os_read(scratch, path, &bytes) ? (sb_digest){0} : sb_digest_of(bytes.at, bytes.count);
    sb_arena_free(scratch);
    return digest;
}

static bool wants_a_choice(const task *bake) {
    bool wants = false;
    SB_EACH (const finding, found, bake->findings)
        wants |= found->severity == SB_ERROR && sb_str_ends_nocase(found->message, "[usage]");
    return wants;
}

static void finish_baking(document *d) {
    d->state = d->bake->succeeded ? DOCUMENT_READY : DOCUMENT_FAILED;
    if (d->bake->succeeded) {
        d->digest = digest_of_file(d->arena, d->package);
    } else if (!d->asked.asset && wants_a_choice(d->bake)) {
        d->state = DOCUMENT_LISTING;
        d->listing = run_simbake(d->arena, &d->asked, (const char *[]){"info", "--assets", NULL}, NULL);
    }
}

bool document_poll(document *d, double limit_s) {
    if (d->state == DOCUMENT_BAKING && !task_poll(d->bake, limit_s))
        finish_baking(d);
    if (d->state == DOCUMENT_LISTING && !task_poll(d->listing, limit_s)) {
        d->state = d->listing->succeeded && d->listing->output.count > 1 ? DOCUMENT_AMBIGUOUS : DOCUMENT_FAILED;
        d->asked.choices = d->state == DOCUMENT_AMBIGUOUS ? d->listing->output : (sb_names){0};
    }
    return d->state == DOCUMENT_BAKING || d->state == DOCUMENT_LISTING;
}

// The watch starts with the first call, when the document that this one replaces has removed its temporary folder. That
// may lie beside a source, and would otherwise count as an edit, for ever.
bool document_was_edited(document *d) {
    if (!d->watcher)
        d->watcher = watcher_new(d->arena, &d->bake->sources, d->started_ns);
    return watcher_poll(d->watcher);
}

bool document_take_package(document *next, document *d) {
    if (!next->bake || !d->bake || memcmp(&next->digest, &d->digest, sizeof d->digest) != 0)
        return false;
    sb_arena_free(next->storage);
    sb_arena_move(d->storage, next->arena);
    next->storage = d->storage;
    next->package = d->package;
    return true;
}
