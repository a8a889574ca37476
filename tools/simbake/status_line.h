// How far a long command has come: one line that is rewritten on a terminal, or with --progress lines for a program.
#pragma once

#include "common/flags.h"

// --progress. Its target is a bool.
extern const flag progress_flags[];

typedef struct status_line status_line;

// Has the work that `options` go to report here. A terminal shows nothing of work that is soon done.
SB_NEVER_NULL status_line *status_line_open(sb_arena *arena, bool for_program, sb_options *options);
// Clears the line, before anything else is printed.
void status_line_close(status_line *line);

// Replaces the terminal's last line by `text`, with its middle left out if it would wrap. Any thread may call this.
void rewrite_line(const char *text, uint32_t width);
