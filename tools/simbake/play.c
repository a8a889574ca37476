// The player is a program of its own, so that it stays small. This bakes a package into a temporary folder, starts the
// player on it, and bakes again whenever a source changes; the player notices the new package by itself.
#include "simbake/commands.h"

#include "base/hash.h"
#include "base/interrupts.h"
#include "base/os/process.h"
#include "base/path.h"
#include "common/player_flags.h"
#include "convert/addon.h"
#include "convert/convert.h"
#include "simbake/status_line.h"

#define WATCH_INTERVAL_S 0.25

// ---- Watching what a reader looks at

// Folders and absent files count too, since a missing texture may turn up. Each was looked at before it was read, so no
// edit can slip between the two.
typedef struct watcher {
    sb_arena *arena;
    sb_stamps sources;
} watcher;

static void watch(watcher *w, const sb_tree *tree) {
    sb_stamps seen = sb_tree_stamps(tree);
    SB_EACH (const sb_stamp, stamp, seen)
        SB_PUSH(w->arena, &w->sources, (sb_stamp){.path = sb_copy(w->arena, stamp->path), .info = stamp->info});
}

// Whether anything has changed since the last call.
static bool look_again(watcher *w) {
    bool changed = false;
    SB_EACH (sb_stamp, s, w->sources) {
        sb_file_info now = sb_os_stat(s->path);
        changed |= now.inode != s->info.inode || now.size != s->info.size || now.changed_ns != s->info.changed_ns;
        s->info = now;
    }
    return changed;
}

// ---- Baking

typedef struct baker {
    sb_arena *arena;
    const char *from;
    sb_options options;
    const player_options *wishes;
    watcher watcher;  // its arena holds all that the latest bake left
    sb_bytes package; // empty if that failed
    uint64_t package_hash, diags_hash;
} baker;

// An editor's backups also change a folder and cause a bake, so the same messages are not printed twice in a row.
static void print_news(baker *b, const sb_diags *diags) {
    sb_writer text = {.arena = b->watcher.arena};
    for (uint32_t i = 0; i < sb_diags_count(diags); i++)
        sb_print(&text, "%u %s\n", sb_diags_get(diags, i)->where.line, sb_diags_get(diags, i)->message);
    uint64_t hash = sb_hash(text.bytes.at, text.bytes.count);
    if (hash != b->diags_hash)
        print_diags(diags, 0);
    b->diags_hash = hash;
}

// Returns whether there is a new package, unlike the last one.
static bool bake(baker *b) {
    sb_arena_free(b->watcher.arena);
    b->watcher = (watcher){sb_arena_child(b->arena)};
    sb_arena *scratch = sb_arena_child(b->arena);
    sb_diags *diags = sb_diags_in(scratch);
    sb_addon *addon = sb_addon_new(scratch, "", b->options.encoding);

    status_line *line = status_line_open(scratch, false, &b->options);
    sb_outputs outputs;
    const sb_scene *scene = sb_addon_read(scratch, addon, b->from, &b->options, diags);
    bool baked =
        scene && sb_export_scene(scratch, &addon->files, scene, "play.sbpk", &b->options, &outputs, NULL, diags) &&
        sb_strictly_clean(&b->options, diags) && player_outputs_spare(scratch, b->wishes, &addon->files.read, diags);
    status_line_close(line);
    b->package = baked ? outputs.at[0].bytes : (sb_bytes){0};
    SB_UNSHARE(b->watcher.arena, &b->package);
    watch(&b->watcher, addon->tree);
    print_news(b, diags);
    sb_arena_free(scratch);

    uint64_t before = b->package_hash;
    b->package_hash = baked ? sb_hash(b->package.at, b->package.count) : before;
    return b->package_hash != before;
}

// ---- The player

// The flag that `word` is or starts with, if it is one of the group's.
static const flag *find_flag(const flag_group *group, const char *word) {
    for (const flag *f = group->flags; f->name; f++) {
        size_t length = strlen(f->name);
        if (strncmp(word, f->name, length) == 0 && (!word[length] || word[length] == '='))
            return f;
    }
    return NULL;
}

// Picks out of `arguments`, which have been parsed, the flags of these groups with their values.
static void hand_on(sb_arena *arena, char **arguments, const flag_group *groups, sb_names *command) {
    for (char **word = arguments; *word && strcmp(*word, "--") != 0; word++) {
        const flag *f = NULL;
        for (const flag_group *group = groups; group->flags && !f; group++)
            f = find_flag(group, *word);
        if (!f)
            continue;
        SB_PUSH(arena, command, *word);
        if (f->takes && !strchr(*word, '=') && word[1])
            SB_PUSH(arena, command, *++word);
    }
}

// Finds the player that was built or installed with this program, or else the one on the PATH.
static const char *find_player(sb_arena *arena) {
    const char *beside = sb_os_program_beside(arena, "simplay");
    return beside ? beside : "simplay";
}

// `package` is NULL if there is nothing to bake.
static int follow(baker *b, const char *package, sb_process *player, sb_diags *diags) {
    sb_process_result result;
    bool edited = false;
    while ((result = sb_os_wait(player, WATCH_INTERVAL_S)).state == SB_PROCESS_RUNNING) {
        if (sb_interrupts_take())
            sb_os_interrupt(player);
        // An editor may save in several steps, so the bake waits for a quiet moment.
        bool changing = package && look_again(&b->watcher);
        if (edited && !changing && bake(b))
            sb_write_file(b->watcher.arena, package, b->package, diags);
        edited = changing;
    }
    if (result.state == SB_PROCESS_EXITED)
        return result.code;
    sb_fail(diags, SB_DIAG_INTERNAL, SB_NOWHERE, "the player was stopped by signal %d", result.code);
    return EXIT_FAILED;
}

static bool write_package(baker *b, const char **package, sb_diags *diags) {
    const char *folder, *error = sb_os_temporary_folder(b->arena, &folder);
    if (error)
        return sb_fail(diags, SB_DIAG_CANNOT_WRITE, SB_NOWHERE, "cannot make a folder for the package: %s", error);
    *package = sb_path_join(b->arena, folder, "play.sbpk");
    return sb_write_file(b->arena, *package, b->package, diags);
}

static bool plays_as_it_is(const char *path, const sb_options *options) {
    return sb_has_extension(path, "sbpk") && sb_os_stat(path).kind == SB_FILE_PLAIN && !options->textures &&
           !options->lod_levels && !options->map_file && !options->map_count;
}

static int play(baker *b, sb_names *command, bool headless, sb_diags *diags) {
    bool is_package = plays_as_it_is(b->from, &b->options);
    if (!is_package && !bake(b))
        return EXIT_FAILED;
    sb_interrupts_hold(b->arena);
    const char *package = NULL;
    if (!is_package && !write_package(b, &package, diags))
        return EXIT_FAILED;

    SB_PUSH(b->arena, command, "--");
    SB_PUSH(b->arena, command, is_package ? b->from : package);
    SB_PUSH(b->arena, command, is_package ? b->options.asset : NULL);
    SB_PUSH(b->arena, command, NULL);
    sb_process *player;
    const char *error = sb_os_start(b->arena, command->at, (sb_process_options){0}, &player);
    if (!error)
        return follow(b, headless ? NULL : package, player, diags);
    sb_fail(diags, SB_DIAG_CANNOT_READ, sb_in_file(command->at[0]), "cannot start the player: %s", error);
    return EXIT_FAILED;
}

int command_play(sb_arena *arena, sb_diags *diags, char **arguments) {
    player_options wishes = {0};
    baker b = {.arena = arena, .wishes = &wishes};
    const usage help = {
        .command = "simbake play",
        .operands = "IN",
        .least = 1,
        .most = 1,
        .about =
            "Bakes any source and opens it in simplay, where `?` shows the keys. When the file or anything that it\n"
            "uses is saved, the window follows, and keeps its view.",
        .examples = "  simbake play crossing.animated\n"
                    "  simbake play Tram.zip --showcase\n"
                    "  simbake play panel.animated --set darkness=1 --screenshot cab.png",
        .groups = (const flag_group[]){{"Reading", read_flags, &b.options},
                                       {"Baking", bake_flags, &b.options},
                                       PLAYER_FLAG_GROUPS(wishes),
                                       {0}},
    };
    sb_names operands, command = {0};
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    const char *conflict = player_options_conflict(&wishes);
    if (conflict)
        return usage_error(&help, "%s", conflict);
    if (!sb_options_check(&b.options, diags))
        return EXIT_USAGE;

    b.from = operands.at[0];
    SB_PUSH(arena, &command, find_player(arena));
    hand_on(arena, arguments, (const flag_group[]){PLAYER_FLAG_GROUPS(wishes), {0}}, &command);
    return play(&b, &command, wishes.screenshot, diags);
}
