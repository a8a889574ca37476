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

static void print_advice(sb_arena *arena, const char *path, const sb_survey *survey) {
    uint32_t assets = sb_survey_count_assets(survey, false), failed = 0;
    SB_EACH (const sb_job, job, survey->jobs)
        failed += job->state == SB_JOB_FAILED;
    printf("%s: %s\n", printable(arena, path), counted(arena, assets, "asset"));
    if (failed)
        printf("It excludes %s that cannot be read; `simbake check` says why.\n", counted(arena, failed, "file"));
    const char *quote = strchr(path, ' ') ? "\"" : "";
    printf("Next: simbake build %s%s%s\n", quote, printable(arena, path), quote);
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
        .about = "Writes a pipeline file for the assets in a folder or an archive.",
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
    bool is_file = sb_os_stat(root).kind == SB_FILE_PLAIN;
    if (is_file && !sb_is_archive(root))
        return usage_error(&help, "'%s' is neither a folder nor an archive", root);
    path = path ? path : sb_path_join(arena, is_file ? sb_path_folder(arena, root) : root, "pipeline.xml");
    if (!force && (sb_os_stat(path).kind != SB_FILE_MISSING || sb_os_is_link(path))) {
        sb_fail(diags, SB_DIAG_WOULD_OVERWRITE, sb_in_file(path),
                "this file exists; name another with -o, or replace it with --force");
        return EXIT_FAILED;
    }

    sb_survey survey;
    if (!sb_survey_make(arena, &operands, &options, &survey, diags))
        return EXIT_FAILED;
    const char *base = sb_path_folder(arena, path), *error = sb_os_make_folder(arena, base);
    sb_bytes text = error ? (sb_bytes){0} : sb_starter_write(&survey, root, base);
    if (error)
        sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(path), "cannot write this file: %s", error);
    else if (!text.count)
        sb_fail(diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(root), "there is no asset here that can be read");
    if (!text.count || !sb_write_file(arena, path, text, diags))
        return EXIT_FAILED;
    print_advice(arena, path, &survey);
    return EXIT_DONE;
}
