#include "simbake/commands.h"

#include "formats/format.h"

static const char *dotted(sb_arena *arena, const char *extensions) {
    sb_writer out = {.arena = arena};
    for (sb_str rest = sb_str_of(extensions), extension; rest.size;) {
        sb_str_cut(&rest, ' ', &extension);
        sb_print(&out, "%s.%.*s", out.bytes.count ? " " : "", SB_FMT(extension));
    }
    return sb_writer_text(&out);
}

int command_formats(sb_arena *arena, sb_diags *diags, char **arguments) {
    (void)diags;
    const usage help = {
        .command = "simbake formats",
        .operands = "",
        .about = "Lists the formats that can be read and written, and what --option can set for each.\n"
                 "Of a list of values, the first is the default.",
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;

    for (const sb_format *const *each = sb_formats; *each; each++) {
        const sb_format *format = *each;
        printf("%-20s %-4s %-5s  %s\n", dotted(arena, format->extensions), format->read ? "read" : "",
               format->write ? "write" : "", format->title);
        for (const sb_format_option *option = format->options; option && option->name; option++)
            printf("    --option %-22s %s\n", sb_sprintf(arena, "%s=%s", option->name, option->values), option->help);
    }
    return EXIT_DONE;
}
