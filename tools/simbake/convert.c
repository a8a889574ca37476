#include "simbake/commands.h"

#include "base/json.h"
#include "base/path.h"
#include "convert/convert.h"
#include "simbake/convert_folder.h"
#include "simbake/depfile.h"

static const flag moment_flags[] = {
    {"--at", 0, "SECONDS", "write a still of that moment, with no animation", flag_at, 0},
    {"--duration", 0, "SECONDS", "length of the recorded run (default: the drive's)", flag_duration, 0},
    {0},
};

static const flag report_flags[] = {
    {"--report", 0, "FILE.json", "also write every warning and loss, by node and feature, as JSON", flag_text, 0},
    {0},
};

static const flag depfile_flags[] = {
    {"--depfile", 0, "FILE.d", "also write what was read, for make, ninja or CMake", flag_text, 0},
    {0},
};

// `summary` is NULL if the conversion failed.
static bool write_report(sb_arena *arena, const char *path, const sb_names *operands, const sb_summary *summary,
                         sb_diags *diags) {
    sb_writer out = {.arena = arena};
    sb_json json = {.out = &out, .indent = true};
    sb_json_object(&json, NULL);
    sb_json_string(&json, "input", operands->at[0]);
    sb_json_string(&json, "output", operands->at[1]);
    sb_json_bool(&json, "done", summary != NULL);
    if (summary) {
        sb_json_integer(&json, "files", summary->files);
        sb_json_integer(&json, "bytes", (int64_t)summary->bytes);
    }
    sb_json_diags(&json, "diagnostics", diags);
    sb_json_end_object(&json);
    sb_put_u8(&out, '\n');
    sb_output report = {path, out.bytes};
    return sb_outputs_commit(arena, &(sb_outputs){.at = &report, .count = 1}, operands, diags);
}

// `report` and `depfile` are optional.
static int convert_file(sb_arena *arena, const sb_names *operands, const char *report, const char *depfile,
                        const sb_options *options) {
    const char *from = operands->at[0], *to = operands->at[1];
    sb_diags *diags = sb_diags_in(arena);
    sb_summary summary;
    bool converted = depfile ? convert_with_depfile(arena, from, to, depfile, options, &summary, diags)
                             : sb_convert(from, to, options, &summary, diags);
    bool reported = !report || write_report(arena, report, operands, converted ? &summary : NULL, diags);
    int status = exit_status(converted && reported, options, diags);
    print_diags(diags, 0);
    if (converted)
        print_summary(arena, to, &summary);
    return status;
}

int command_convert(sb_arena *arena, sb_diags *diags, char **arguments) {
    sb_options options = {0};
    const char *report = NULL, *depfile = NULL;
    folder_options folder = {0};
    const usage help = {
        .command = "simbake convert",
        .operands = "IN OUT",
        .least = 2,
        .most = 2,
        .about = "Converts IN to the format that OUT's extension names. Side files go beside OUT.\n"
                 "A glTF file records a run as its first clip. With none of --set, --drive, --at and --duration that\n"
                 "run shows the object off: the clock runs, and every input goes through its range.",
        .examples = "  simbake convert crossing.animated crossing.glb\n"
                    "  simbake convert wagon.animated wagon.glb --set speed=5 --duration 10\n"
                    "  simbake convert extensions.cfg train.sbpk --textures small\n"
                    "  simbake convert Railway/Object gltf --format glb",
        .groups = (const flag_group[]){{"Reading", read_flags, &options},
                                       {"Playing", play_flags, &options},
                                       {NULL, moment_flags, &options},
                                       {"Baking", bake_flags, &options},
                                       {"Output", report_flags, &report},
                                       {NULL, depfile_flags, &depfile},
                                       {"Many files", folder_flags, &folder},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    if (options.still && options.has_duration)
        return usage_error(&help, "a still has no duration: give --at or --duration, not both");
    if (folder.format && (report || depfile))
        return usage_error(&help, "--report and --depfile are for one file; a pipeline can report on many");
    if (folder.format)
        return convert_folder(arena, &help, &operands, &folder, &options);
    if (folder.search.count || folder.shared_textures || !*sb_path_extension(operands.at[1]))
        return usage_error(&help, "give OUT an extension, or convert a whole folder with --format");
    if (!sb_writer_for(operands.at[1], diags))
        return EXIT_USAGE;
    return convert_file(arena, &operands, report, depfile, &options);
}
