#include "simbake/commands.h"

#include "base/ownership.h"
#include "base/path.h"
#include "convert/convert.h"
#include "io/tree.h"
#include "pipeline/release.h"

typedef struct unpacker {
    const char *release, *folder, *format;
    bool force;
    sb_options reading; // --encoding
    sb_diags *diags;
    sb_destination destination;
    uint32_t files;
} unpacker;

static const flag flags[] = {
    {"--output", 'o', "FOLDER", "the same as the second operand", flag_text, offsetof(unpacker, folder)},
    {"--format", 0, "EXTENSION", "what a package's assets become (default glb)", flag_format,
     offsetof(unpacker, format)},
    {0},
};

// The assets' names come from the package, and may not be safe as paths.
static bool put_files(unpacker *u, sb_arena *scratch, sb_outputs files) {
    SB_EACH (sb_output, file, files) {
        const char *name = sb_path_normal(scratch, file->path);
        if (!sb_path_stays_inside(name) || sb_leads_through_link(scratch, u->folder, name))
            return sb_fail(u->diags, SB_DIAG_BAD_PATH, sb_in_file(u->release),
                           "'%.200s' would lie outside the folder, and is not written", file->path);
        file->path = name;
    }
    bool written = sb_destination_put(&u->destination, &files, u->diags);
    u->files += written ? files.count : 0;
    return written;
}

static bool put_asset(unpacker *u, sb_arena *scratch, const sb_package *package, uint32_t asset) {
    const char *name = sb_sprintf(scratch, "%s.%s", sb_package_asset_name(package, asset), u->format);
    const sb_scene *scene = sb_package_unpack(scratch, package, asset, u->diags);
    sb_files files = sb_files_on(scratch, NULL);
    sb_outputs outputs;
    return scene && sb_export_scene(scratch, &files, scene, name, NULL, &outputs, NULL, u->diags) &&
           put_files(u, scratch, outputs);
}

static bool unpack(unpacker *u, sb_arena *arena) {
    sb_release release;
    bool opened = sb_release_open(arena, u->release, u->reading.encoding, &release, u->diags);
    sb_names sources = {.at = &u->release, .count = 1};
    u->destination = sb_destination_open(arena, u->folder, "unpacked", u->force ? NULL : &sources, u->force);
    bool done = opened && put_files(u, arena, release.files);
    for (uint32_t i = 0; opened && release.package && i < release.asset_count; i++) {
        sb_arena *scratch = sb_arena_child(arena);
        done &= put_asset(u, scratch, release.package, i);
        sb_arena_free(scratch);
    }
    done &= sb_destination_close(&u->destination, u->diags);
    print_diags(u->diags, 0);
    if (opened)
        printf("%s: %s\n", printable(arena, u->folder), counted(arena, u->files, "file"));
    return done;
}

int command_unpack(sb_arena *arena, sb_diags *diags, char **arguments) {
    (void)diags;
    unpacker u = {.format = "glb", .diags = sb_diags_in(arena)};
    const usage help = {
        .command = "simbake unpack",
        .operands = "RELEASE FOLDER",
        .least = 1,
        .most = 2,
        .about =
            "Checks a release as `simbake verify` does, and extracts it. An archive's files come out as they are;\n"
            "a package's assets are converted, and its readmes and licences go beside them.",
        .examples = "  simbake unpack station.sbpk station --format animated",
        .groups =
            (const flag_group[]){
                {"Output", flags, &u}, {NULL, force_flags, &u.force}, {"Reading", encoding_flags, &u.reading}, {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    u.release = operands.at[0];
    if (u.folder && operands.count > 1)
        return usage_error(&help, "name the folder once, with or without -o");
    if (!(u.folder = operands.count > 1 ? operands.at[1] : u.folder))
        return usage_error(&help, "expected %s", help.operands);
    return unpack(&u, arena) ? EXIT_DONE : EXIT_FAILED;
}
