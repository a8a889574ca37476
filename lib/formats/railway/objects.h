// Taking a railway's site apart into objects, and sorting those into kinds.
#pragma once

#include "formats/railway/railway.h"

// The way has been found. The player's train is no object; what else a machine moves stands as at the start.
void sb_find_objects(sb_railway *railway);
