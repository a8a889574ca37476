// Where the files of a package go, so that OpenBVE finds them and nothing lies loose in a folder that add-ons share.
#pragma once

#include "formats/openbve/installer/installer.h"

// Sets `installed` for each member that does not describe the package. Returns the package's own folder.
SB_NEVER_NULL const char *sb_bve_lay_out(sb_arena *arena, const sb_bve_package *package, sb_bve_members *members);
