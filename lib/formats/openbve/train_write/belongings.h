// What a train from OpenBVE has that no scene holds: its plugin, its description and picture, and the sounds that are
// never played here. They are copied as they are, if the train has just been read from its own folder.
#pragma once

#include "formats/formation/formation.h"

// Returns whether the sounds are among them, with their `sound.cfg` if they have one.
bool sb_bve_copy_belongings(sb_exporter *exporter, const sb_formation *formation);
