// Being started from a desktop, with no terminal to print to.
#pragma once

#include "simbake/base/arena.h"

// Windows gives a program that Explorer starts a console of its own. This closes that, and returns whether it did.
bool desktop_close_console(void);
// The folder in which the user keeps documents.
SB_NEVER_NULL const char *desktop_documents(sb_arena *arena);
