// Terminal output that the programs share.
#pragma once

#include "base/findings.h"

// Each finding as a line on standard error.
void print_findings(sb_findings findings);
// The same for the entries from `first` on, with repeats folded.
void print_diags(const sb_diags *diags, uint32_t first);
// The same for all, as sb_findings_for_one_screen() folds them.
void print_diags_on_one_screen(const sb_diags *diags, const char *where_all);

// Text from a file, made safe for a terminal.
SB_NEVER_NULL const char *printable(sb_arena *arena, const char *text);
// The same as a cell of CSV, which a spreadsheet will not take for a formula.
SB_NEVER_NULL const char *csv_cell(sb_arena *arena, const char *text);

// A program's main(): calls `work` under a guard with the arguments after the program's name, prints the diagnostics,
// frees everything, and returns the exit status. Output that could not be written is a failure.
int run_program(char **argv, int (*work)(sb_arena *arena, sb_diags *diags, char **arguments));
