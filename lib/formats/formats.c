// Every format.
#include "formats/format.h"

#include "formats/assimp/assimp_format.h"
#include "formats/bricks/bricks_format.h"
#include "formats/directx/directx_format.h"
#include "formats/gltf/gltf_format.h"
#include "formats/homeworld/homeworld_format.h"
#include "formats/maszyna/maszyna_format.h"
#include "formats/openbve/animated/animated_format.h"
#include "formats/openbve/csv/csv_format.h"
#include "formats/openbve/route/route_format.h"
#include "formats/openbve/train/train_format.h"
#include "formats/package/package_format.h"
#include "formats/page/page_format.h"
#include "formats/paths/paths_format.h"

const sb_format *const sb_formats[] = {
    &sb_format_package,    &sb_format_gltf,
    &sb_format_bve_object, &sb_format_directx,
    &sb_format_animated,   &sb_format_train,
    &sb_format_route,      &sb_format_t3d,
    &sb_format_e3d,        &sb_format_scenery,
    &sb_format_mmd,        &sb_format_paths,
    &sb_format_bricks,     &sb_format_blend,
    &sb_format_homeworld,  &sb_format_obj,
    &sb_format_stl,        &sb_format_fbx,
    &sb_format_collada,    &sb_format_assimp_others,
    &sb_format_page,       NULL,
};
