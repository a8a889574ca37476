#include "play/load.h"

#include "runtime/expanded.h"
#include "runtime/package.h"
#include "scene/roles.h"

static void offer_darkness(sb_arena *arena, sb_asset *asset) {
    SB_EACH (const sb_signal, signal, asset->signals)
        if (signal->role == SB_ROLE_DARKNESS)
            return;
    const char *name = sb_role_name(arena, SB_ROLE_DARKNESS, "");
    SB_UNSHARE(arena, &asset->signals);
    SB_PUSH(arena, &asset->signals, (sb_signal){.name = name, .role = SB_ROLE_DARKNESS, .max = 1, .family = SB_NONE});
}

sb_model *sb_play_load(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags) {
    sb_scene *scene = sb_package_unpack(arena, package, asset, diags);
    if (!scene)
        return NULL;
    offer_darkness(arena, &scene->assets.at[scene->entries.at[0].asset]);
    return sb_model_new(arena, scene, scene->entries.at[0].asset, diags);
}
