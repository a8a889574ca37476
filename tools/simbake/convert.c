#include "simbake/commands.h"

#include "base/path.h"
#include "convert/addon.h"
#include "convert/save.h"
#include "io/json_write.h"
#include "simbake/convert_folder.h"
#include "simbake/depfile.h"
#include "simbake/status_line.h"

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

typedef struct conversion {
    sb_arena *arena;
    const char *from, *to;
    const char *report, *depfile; // optional
    bool for_program;
    sb_options options;

    sb_diags *diags;
    sb_addon *addon;
    sb_job_result tracked; // for the depfile
    sb_saving saving;
    sb_summary summary;
} conversion;

// The report and the depfile may replace anything but a source or another output.
static bool is_free_for(const conversion *c, const char *path, const char *what) {
    sb_str place = sb_str_of(sb_absolute_path(c->arena, path));
    bool taken = sb_str_equal_nocase(place, sb_str_of(sb_absolute_path(c->arena, c->to)));
    SB_EACH (const sb_output, output, c->saving.outputs)
        taken |= sb_str_equal_nocase(place, sb_str_of(sb_absolute_path(c->arena, output->path)));
    return !taken || sb_fail(c->diags, SB_DIAG_WOULD_OVERWRITE, sb_in_file(path),
                             "the %s would replace another output; give it a name of its own", what);
}

static bool convert(void *context) {
    conversion *c = context;
    const sb_scene *scene = sb_addon_read(c->arena, c->addon, c->from, &c->options, c->diags);
    if (!scene ||
        !sb_save_prepare(c->arena, &c->addon->files, scene, c->to, &c->options, &c->saving, &c->summary, c->diags))
        return false;
    if (c->depfile) {
        if (!is_free_for(c, c->depfile, "depfile"))
            return false;
        sb_bytes rules = depfile_rules(c->addon->tree, &c->tracked, c->to, c->diags);
        SB_PUSH(c->arena, &c->saving.outputs, (sb_output){.path = c->depfile, .bytes = rules});
    }
    return sb_save_commit(c->arena, &c->addon->files, &c->saving, &c->options, c->diags);
}

static bool write_report(const conversion *c, bool done) {
    sb_writer out = {.arena = c->arena};
    sb_json json = {.out = &out, .indent = true};
    sb_json_object(&json, NULL);
    sb_json_string(&json, "input", c->from);
    sb_json_string(&json, "output", c->to);
    sb_json_bool(&json, "done", done);
    if (done) {
        sb_json_integer(&json, "files", c->summary.files);
        sb_json_integer(&json, "bytes", (int64_t)c->summary.bytes);
    }
    sb_json_diags(&json, "diagnostics", c->diags);
    sb_json_end_object(&json);
    sb_put_u8(&out, '\n');

    sb_names sources = {.at = c->addon->files.read.at, .count = c->addon->files.read.count};
    SB_PUSH(c->arena, &sources, c->from);
    sb_outputs report = {.at = &(sb_output){.path = c->report, .bytes = out.bytes}, .count = 1};
    return is_free_for(c, c->report, "report") &&
           sb_outputs_commit(c->arena, &report, c->options.force ? NULL : &sources, c->diags);
}

// Absent files and the folders that were searched count too, since a missing texture may turn up. A folder that only
// lies on the way, such as the user's home, does not.
static void print_sources(const conversion *c) {
    sb_stamps sources = sb_tree_stamps(c->addon->tree);
    SB_EACH (const sb_stamp, source, sources)
        if (source->opened || source->info.kind != SB_FILE_FOLDER)
            printf("source\t%s\n", printable(c->arena, source->path));
}

// The conversion has a guard of its own, so that the report is still written if memory runs out.
static int convert_file(conversion *c) {
    c->diags = sb_diags_in(c->arena);
    c->addon = sb_addon_new(c->arena, "", c->options.encoding);
    if (c->depfile)
        c->addon->files.disk = &sb_dependency_tracker_new(c->arena, c->addon->tree, &c->tracked)->disk;
    status_line *line = status_line_open(c->arena, c->for_program, &c->options);
    bool converted = sb_guard(c->arena, c->diags, c->from, convert, c);
    status_line_close(line);
    if (c->for_program)
        print_sources(c);
    bool reported = !c->report || write_report(c, converted);
    int status = exit_status(converted && reported, &c->options, c->diags);
    if (c->for_program)
        print_diags(c->diags, 0);
    else
        print_diags_on_one_screen(c->diags, c->report ? c->report : "--report FILE");
    if (converted)
        print_summary(c->arena, c->to, &c->summary);
    return status;
}

int command_convert(sb_arena *arena, sb_diags *diags, char **arguments) {
    conversion c = {arena};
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
                    "  simbake convert Tram.zip tram.sbpk --textures small\n"
                    "  simbake convert Railway/Object gltf --format glb",
        .groups = (const flag_group[]){{"Reading", read_flags, &c.options},
                                       {"Playing", play_flags, &c.options},
                                       {NULL, moment_flags, &c.options},
                                       {"Baking", bake_flags, &c.options},
                                       {"Output", report_flags, &c.report},
                                       {NULL, depfile_flags, &c.depfile},
                                       {NULL, progress_flags, &c.for_program},
                                       {NULL, force_flags, &c.options.force},
                                       {"Many files", folder_flags, &folder},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    if (c.options.still && c.options.has_duration)
        return usage_error(&help, "a still has no duration: give --at or --duration, not both");
    if (folder.format && (c.report || c.depfile || c.for_program))
        return usage_error(&help, "--report, --depfile and --progress are for one file; a pipeline can report on many");
    if (folder.format)
        return convert_folder(arena, &help, &operands, &folder, &c.options);
    if (folder.shared_textures || !*sb_path_extension(operands.at[1]))
        return usage_error(&help,
                           "give OUT an extension, or convert a whole folder with --format; a train for OpenBVE is "
                           "written as FOLDER/extensions.cfg");
    c.from = operands.at[0];
    c.to = operands.at[1];
    return sb_writer_for(c.to, diags) ? convert_file(&c) : EXIT_USAGE;
}
