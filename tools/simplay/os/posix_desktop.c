#include "simplay/os/desktop.h"

bool desktop_close_console(void) {
    return false;
}
