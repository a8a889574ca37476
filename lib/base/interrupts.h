// Ctrl+C and requests to terminate. They end a program at once, unless it has temporary files: then it ends as soon as
// those are gone. A program that does not call sb_interrupts_catch(), such as a host of the library, keeps its signals.
#pragma once

#include "base/arena.h"

// Call this from main(), while no other thread runs.
void sb_interrupts_catch(void);

// Puts off the program's end until `arena` dies, after all that is deferred there later. Any thread may hold.
// The holder asks sb_interrupted() before it makes a file and while it waits, and gives up if so.
void sb_interrupts_hold(sb_arena *arena);
bool sb_interrupted(void);
// The same, for a holder that will end the program in its own way: the interrupt is forgotten.
bool sb_interrupts_take(void);
