#include "scene/stored.h"

#include "scene/roles.h"

void sb_asset_from_stored(sb_asset *asset) {
    SB_EACH (sb_signal, signal, asset->signals)
        if (signal->name)
            signal->role = sb_role_of_name(sb_str_of(signal->name));
}
