#include "simbake/commands.h"

#include "convert/convert.h"

static const flag moment_flags[] = {
    {"--at", 0, "SECONDS", "write a still of that moment, with no animation", flag_at, 0},
    {"--duration", 0, "SECONDS", "length of the recorded run (default: the drive's)", flag_duration, 0},
    {0},
};

int command_convert(sb_arena *arena, sb_diags *diags, char **arguments) {
    sb_options options = {0};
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
                    "  simbake convert extensions.cfg train.sbpk --textures small",
        .groups = (const flag_group[]){{"Reading", read_flags, &options},
                                       {"Playing", play_flags, &options},
                                       {NULL, moment_flags, &options},
                                       {"Baking", bake_flags, &options},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    if (options.still && options.has_duration)
        return usage_error(&help, "a still has no duration: give --at or --duration, not both");
    const char *from = operands.at[0], *to = operands.at[1];
    if (!sb_writer_for(to, diags))
        return EXIT_USAGE;

    sb_summary summary;
    bool done = sb_convert(from, to, &options, &summary, diags);
    if (done)
        print_summary(arena, to, &summary);
    return exit_status(done, &options, diags);
}
