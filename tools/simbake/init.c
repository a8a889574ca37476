#include "simbake/commands.h"

#include "base/os/building.h"
#include "base/path.h"
#include "io/archive.h"
#include "pipeline/starter.h"

static const flag flags[] = {
    {"--output", 'o', "FILE.xml", "where to write (default: pipeline.xml in the folder, or beside the archive)",
     flag_text, 0},
    {0},
};

static const char *quoted(sb_arena *arena, const char *path) {
    return sb_sprintf(arena, strchr(path, ' ') ? "\"%s\"" : "%s", printable(arena, path));
}

// A pipeline file holds neither of these flags, so the build needs them again.
static void print_build_command(sb_arena *arena, const char *path, const char *root, const sb_options *options,
                                const sb_starter *starter) {
    printf("Next: simbake build %s", quoted(arena, path));
    if (starter->is_apart)
        printf(" --search %s", quoted(arena, root));
    for (size_t i = 0; i < options->search_count; i++)
        printf(" --search %s", quoted(arena, options->search[i]));
    if (options->encoding)
        printf(" --encoding %s", quoted(arena, options->encoding));
    putchar('\n');
}

static void print_advice(sb_arena *arena, const char *path, const sb_starter *starter) {
    printf("%s: %s\n", printable(arena, path), counted(arena, starter->assets, "asset"));
    for (uint32_t i = 0; i < starter->zips.count; i++)
        printf("It makes %s for OpenBVE's package manager.\n", printable(arena, starter->zips.at[i]));
    if (starter->unreadable)
        printf("It leaves out %s that cannot be read; `simbake check` says why.\n",
               counted(arena, starter->unreadable, "asset"));
    if (starter->used_outside)
        printf("It lacks what the assets use outside that folder, such as %s.\n"
               "If that is part of the add-on, run `simbake init %s` instead. If not, build with --search.\n",
               quoted(arena, starter->used_outside), quoted(arena, starter->wider_root));
}

static bool write_pipeline(sb_arena *arena, const sb_scan *scan, const char *root, const char *path,
                           const sb_options *options, sb_diags *diags) {
    const char *error = sb_os_make_folder(arena, sb_path_folder(arena, path));
    if (error)
        return sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(path), "cannot write this file: %s", error);
    sb_starter starter = sb_starter_make(scan, root, path);
    if (!starter.assets)
        return sb_fail(diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(root), "there is no asset here that can be read");
    if (!sb_write_file(arena, path, starter.text, diags))
        return false;
    print_advice(arena, path, &starter);
    print_build_command(arena, path, root, options, &starter);
    return true;
}

// The folder itself, or the one that holds the archive in which the path ends.
static const char *nearest_folder(sb_arena *arena, const char *path) {
    while (path[sb_path_root_size(path)] && sb_os_stat(path).kind != SB_FILE_FOLDER)
        path = sb_path_folder(arena, path);
    return path;
}

int command_init(sb_arena *arena, sb_diags *diags, char **arguments) {
    const char *path = NULL;
    sb_options options = {0};
    bool force = false;
    const usage help = {
        .command = "simbake init",
        .operands = "FOLDER",
        .least = 1,
        .most = 1,
        .about = "Writes a pipeline file for the add-on in a folder or an archive. It converts the trains, routes,\n"
                 "sceneries and ships there, or else every asset, and zips a train or a route whole for OpenBVE.",
        .examples = "  simbake init MyTrain && simbake build MyTrain/pipeline.xml",
        .groups =
            (const flag_group[]){
                {"Output", flags, &path}, {NULL, force_flags, &force}, {"Reading", addon_flags, &options}, {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    const char *root = operands.at[0];
    if (sb_os_stat(root).kind == SB_FILE_PLAIN && !sb_is_archive(root))
        return usage_error(&help, "'%s' is neither a folder nor an archive", root);
    path = path ? path : sb_path_join(arena, nearest_folder(arena, root), "pipeline.xml");
    if (!force && (sb_os_stat(path).kind != SB_FILE_MISSING || sb_os_is_link(path))) {
        sb_fail(diags, SB_DIAG_WOULD_OVERWRITE, sb_in_file(path),
                "this file exists; name another with -o, or replace it with --force");
        return EXIT_FAILED;
    }

    sb_scan scan;
    bool done = sb_scan_paths(arena, &operands, &options, &scan, diags) &&
                write_pipeline(arena, &scan, root, path, &options, diags);
    return done ? EXIT_DONE : EXIT_FAILED;
}
