// Being started from a desktop, with no terminal to print to.
#pragma once

#include <stdbool.h>

// Windows gives a program that Explorer starts a console of its own. This closes that, and returns whether it did.
bool desktop_close_console(void);
