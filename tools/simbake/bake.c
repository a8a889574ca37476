#include "simbake/commands.h"

#include "convert/batch.h"
#include "convert/save.h"
#include "simbake/status_line.h"

static int bake(sb_arena *arena, const sb_names *paths, const char *output, sb_options *options) {
    status_line *line = status_line_open(arena, false, options);
    sb_diags *diags = sb_diags_in(arena);
    sb_addon *addon = sb_addon_new(arena, "", options->encoding);
    sb_sources sources = {0};
    bool found = sb_addon_add_options(addon, options, diags);
    for (uint32_t i = 0; i < paths->count; i++)
        found &= sb_sources_add(addon, paths->at[i], &sources, diags);
    uint32_t skipped;
    sb_summary summary;
    const sb_scene *scene = found ? sb_read_all(arena, &addon->files, &sources, options, &skipped, diags) : NULL;
    bool done = scene && sb_write(arena, &addon->files, scene, output, options, &summary, diags);
    status_line_close(line);
    int status = exit_status(done, options, diags);
    print_diags(diags, 0);
    if (done) {
        print_summary(arena, output, &summary);
        printf("%s packed%s\n", counted(arena, scene->entries.count, "asset"),
               skipped ? sb_sprintf(arena, "; passed over %s of other kinds", counted(arena, skipped, "file")) : "");
    }
    return status;
}

int command_bake(sb_arena *arena, sb_diags *diags, char **arguments) {
    (void)diags;
    static const flag output_flags[] = {{"--output", 'o', "PACK.sbpk", "the package to write", flag_text, 0}, {0}};
    sb_options options = {0};
    const char *output = NULL;
    const usage help = {
        .command = "simbake bake",
        .operands = "PATH... -o PACK.sbpk",
        .least = 1,
        .most = SB_NONE,
        .about = "Packs files, and every asset in folders and archives, into one package. Equal meshes and images are "
                 "stored once.\n"
                 "An asset's name is its file's, or its path from the folder. Other files are passed over.",
        .examples = "  simbake bake Railway/Object -o objects.sbpk --textures lossless\n"
                    "  simplay objects.sbpk signals/home.animated",
        .groups = (const flag_group[]){{"Output", output_flags, &output},
                                       {NULL, force_flags, &options.force},
                                       {"Reading", option_flags, &options},
                                       {"Baking", bake_flags, &options},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    if (!output || !sb_has_extension(output, "sbpk"))
        return usage_error(&help, "name the package with -o PACK.sbpk");
    return bake(arena, &operands, output, &options);
}
