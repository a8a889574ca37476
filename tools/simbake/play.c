// The player is a program of its own, so that it stays small. This hands it the source and the flags for reading and
// baking, with which it has `simbake convert` bake a package.
#include "simbake/commands.h"

#include "base/interrupts.h"
#include "base/os/process.h"
#include "common/player_flags.h"
#include "convert/convert.h"

#define WAIT_S 0.25

// The flag that `word` is or starts with, if it is one of the group's.
static const flag *find_flag(const flag_group *group, const char *word) {
    for (const flag *f = group->flags; f->name; f++) {
        size_t length = strlen(f->name);
        if ((strncmp(word, f->name, length) == 0 && (!word[length] || word[length] == '=')) ||
            (f->letter && word[0] == '-' && word[1] == f->letter))
            return f;
    }
    return NULL;
}

// Picks out of `arguments`, which have been parsed, the flags of these groups with their values.
static sb_names flags_of(sb_arena *arena, char **arguments, const flag_group *groups) {
    sb_names picked = {0};
    for (char **word = arguments; *word && strcmp(*word, "--") != 0; word++) {
        const flag *f = NULL;
        for (const flag_group *group = groups; group->flags && !f; group++)
            f = find_flag(group, *word);
        if (!f)
            continue;
        SB_PUSH(arena, &picked, *word);
        bool has_value = (*word)[1] == '-' ? strchr(*word, '=') != NULL : (*word)[2] != '\0';
        if (f->takes && !has_value && word[1])
            SB_PUSH(arena, &picked, *++word);
    }
    return picked;
}

// The player is the one that was built or installed with this program, or else the one on the PATH.
static sb_names player_command(sb_arena *arena, char **arguments, const char *source, const char *asset) {
    player_options unused;
    sb_names own = flags_of(arena, arguments, (const flag_group[]){PLAYER_FLAG_GROUPS(unused), {0}});
    sb_names passed =
        flags_of(arena, arguments,
                 (const flag_group[]){{.flags = read_flags + 1 /* but --asset */}, {.flags = bake_flags}, {0}});
    const char *beside = sb_os_program_beside(arena, "simplay");
    sb_names command = {0};
    SB_PUSH(arena, &command, beside ? beside : "simplay");
    for (uint32_t i = 0; i < own.count; i++)
        SB_PUSH(arena, &command, own.at[i]);
    for (uint32_t i = 0; i < passed.count; i++)
        SB_PUSH(arena, &command, sb_sprintf(arena, "--pass=%s", passed.at[i]));
    const char *const operands[] = {"--", source, asset, NULL};
    for (size_t i = 0; i < SB_COUNT(operands); i++)
        SB_PUSH(arena, &command, operands[i]);
    return command;
}

static int run_player(sb_arena *arena, const sb_names *command, sb_diags *diags) {
    sb_interrupts_hold(arena);
    sb_process *player;
    const char *error = sb_os_start(arena, command->at, (sb_process_options){0}, &player);
    if (error) {
        sb_fail(diags, SB_DIAG_CANNOT_READ, sb_in_file(command->at[0]), "cannot start the player: %s", error);
        return EXIT_FAILED;
    }
    sb_process_result result;
    while ((result = sb_os_wait(player, WAIT_S)).state == SB_PROCESS_RUNNING)
        if (sb_interrupts_take())
            sb_os_interrupt(player);
    if (result.state == SB_PROCESS_EXITED)
        return result.code;
    sb_fail(diags, SB_DIAG_INTERNAL, SB_NOWHERE, "the player was stopped by signal %d", result.code);
    return EXIT_FAILED;
}

int command_play(sb_arena *arena, sb_diags *diags, char **arguments) {
    player_options wishes = {0};
    sb_options options = {0};
    const usage help = {
        .command = "simbake play",
        .operands = "IN",
        .least = 1,
        .most = 1,
        .about =
            "Bakes any source and opens it in simplay, where `?` shows the keys. When the file or anything that it\n"
            "uses is saved, the window follows, and keeps its view.",
        .examples = "  simbake play crossing.animated\n"
                    "  simbake play Tram.zip --showcase\n"
                    "  simbake play panel.animated --set darkness=1 --screenshot cab.png",
        .groups =
            (const flag_group[]){
                {"Reading", read_flags, &options}, {"Baking", bake_flags, &options}, PLAYER_FLAG_GROUPS(wishes), {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    const char *conflict = player_options_conflict(&wishes);
    if (conflict)
        return usage_error(&help, "%s", conflict);
    if (!sb_options_check(&options, diags))
        return EXIT_USAGE;

    sb_names command = player_command(arena, arguments, operands.at[0], options.asset);
    return run_player(arena, &command, diags);
}
