// The commands of simbake, one per file. Each gets the arguments after its name, and returns the exit status. What it
// leaves in `diags` is printed afterwards, so a command that ends with a summary keeps a list of its own.
#pragma once

#include "common/flags.h"
#include "common/terminal.h"

int command_bake(sb_arena *arena, sb_diags *diags, char **arguments);
int command_build(sb_arena *arena, sb_diags *diags, char **arguments);
int command_check(sb_arena *arena, sb_diags *diags, char **arguments);
int command_convert(sb_arena *arena, sb_diags *diags, char **arguments);
int command_eval(sb_arena *arena, sb_diags *diags, char **arguments);
int command_formats(sb_arena *arena, sb_diags *diags, char **arguments);
int command_info(sb_arena *arena, sb_diags *diags, char **arguments);
int command_init(sb_arena *arena, sb_diags *diags, char **arguments);
int command_play(sb_arena *arena, sb_diags *diags, char **arguments);
int command_trace(sb_arena *arena, sb_diags *diags, char **arguments);
int command_unpack(sb_arena *arena, sb_diags *diags, char **arguments);
int command_verify(sb_arena *arena, sb_diags *diags, char **arguments);

// Parses an extension, with or without its dot, into a const char *.
const char *flag_format(sb_arena *arena, const char *text, void *field);

// Flags that several commands share. Their target is an sb_options.
// `option_flags` are those of `read_flags` that make sense for many files at once, and `addon_flags` those of
// them that every command with an input takes.
extern const flag read_flags[], *const option_flags, *const addon_flags, *const encoding_flags, bake_flags[];
// --force. Its target is a bool.
extern const flag force_flags[];

// The exit status of a command that got as far as reading: --strict turns warnings into failure.
int exit_status(bool done, const sb_options *options, sb_diags *diags);

// "1 node", "2 nodes".
const char *counted(sb_arena *arena, uint64_t count, const char *noun);
// Prints the summary line of a conversion that went well.
void print_summary(sb_arena *arena, const char *path, const sb_summary *summary);
