#include "simbake/commands.h"

#include "pipeline/release.h"

static void print_release(sb_arena *arena, const char *path, const sb_release *release) {
    const sb_manifest *m = &release->manifest;
    const char *const fields[][2] = {
        {"name", m->name}, {"version", m->version}, {"author", m->author}, {"licence", m->licence}};
    printf("%s: whole; %s, %s\n", printable(arena, path), counted(arena, release->asset_count, "asset"),
           release->has_manifest ? counted(arena, release->files.count - 1, "file") : "no manifest");
    for (size_t i = 0; i < SB_COUNT(fields); i++)
        if (fields[i][1] && *fields[i][1])
            printf("  %-8s %s\n", fields[i][0], printable(arena, fields[i][1]));
}

// A package has checksums of its own; an archive has only the manifest's.
static bool verify(sb_arena *arena, const char *path, sb_diags *diags) {
    sb_diags *own = sb_diags_in(arena);
    sb_release release;
    bool whole = sb_release_open(arena, path, NULL, &release, own);
    if (whole && !release.package && !release.has_manifest)
        whole =
            sb_fail(own, SB_DIAG_MISSING_FILE, sb_in_file(path), "there is no " SB_MANIFEST_NAME " to check against");
    else if (whole && sb_diags_tally(own, SB_WARNING))
        whole = sb_fail(own, SB_DIAG_DAMAGED, sb_in_file(path), "it holds members that no release has");
    if (whole)
        print_release(arena, path, &release);
    sb_diags_merge(diags, own);
    return whole;
}

int command_verify(sb_arena *arena, sb_diags *diags, char **arguments) {
    const usage help = {
        .command = "simbake verify",
        .operands = "RELEASE...",
        .least = 1,
        .most = SB_NONE,
        .about = "Checks a .sbpk or a .zip that `simbake build` made: every checksum, that each asset of a package\n"
                 "loads, and that the manifest lists exactly what is there.",
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    for (uint32_t i = 0; i < operands.count; i++) {
        sb_arena *scratch = sb_arena_child(arena);
        status = verify(scratch, operands.at[i], diags) ? status : EXIT_FAILED;
        sb_arena_free(scratch);
    }
    return status;
}
