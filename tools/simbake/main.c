#include "simbake/commands.h"

#include "base/interrupts.h"

static const struct {
    const char *name, *summary;
    int (*run)(sb_arena *arena, sb_diags *diags, char **arguments);
} commands[] = {
    {"convert", "convert a file, with its animation", command_convert},
    {"play", "open a file in the player, and follow edits to it", command_play},
    {"bake", "pack many files and folders into one package", command_bake},
    {"init", "write a pipeline file for a folder or an archive", command_init},
    {"build", "make all that a pipeline file describes; only what has changed", command_build},
    {"check", "find the faults in files, folders and archives", command_check},
    {"verify", "check a release against its manifest", command_verify},
    {"unpack", "extract the assets and files of a release", command_unpack},
    {"info", "show what is in a file, and what baking makes of it", command_info},
    {"trace", "play a file, and print chosen values over time", command_trace},
    {"eval", "print the value of a formula", command_eval},
    {"formats", "list the formats and their options", command_formats},
};

static void print_commands(FILE *to) {
    fputs("usage: simbake COMMAND ...\n\n"
          "Converts animated content between simulators, to glTF, and to packages for simplay.\n\n",
          to);
    for (size_t i = 0; i < SB_COUNT(commands); i++)
        fprintf(to, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`simbake COMMAND --help` says more. Exit status: 0 done, 1 bad input or failure, 2 wrong usage.\n", to);
}

static int dispatch(sb_arena *arena, sb_diags *diags, char **arguments) {
    const char *name = arguments[0];
    if (!name) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("simbake " SB_VERSION);
        return EXIT_DONE;
    }
    if (strcmp(name, "help") == 0 && arguments[1])
        return dispatch(arena, diags, (char *[]){arguments[1], sb_copy(arena, "--help"), NULL});
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_commands(stdout);
        return EXIT_DONE;
    }

    sb_suggestion likely = {0};
    for (size_t i = 0; i < SB_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(arena, diags, arguments + 1);
        sb_suggest(&likely, sb_str_of(name), commands[i].name);
    }
    const usage top = {.command = "simbake"};
    return likely.word ? usage_error(&top, "unknown command '%s' (did you mean %s?)", name, likely.word)
                       : usage_error(&top, "unknown command '%s'", name);
}

int main(int argc, char **argv) {
    (void)argc;
    sb_interrupts_catch();
    return run_program(argv, dispatch);
}
