#include "scene/channel.h"

#include <math.h>

// clang-format off
const sb_channel_info sb_channels[SB_CHANNEL_COUNT] = {
    // name, kind, width, component, inherited, key width, neutral
    [SB_CHANNEL_STATE]         = {"state",         SB_AFFECTS_VISIBILITY, 1, 0, true,  0, 0},
    [SB_CHANNEL_VISIBLE]       = {"visible",       SB_AFFECTS_VISIBILITY, 1, 0, true,  0, 1},
    [SB_CHANNEL_MOVE]          = {"move",          SB_AFFECTS_TRANSFORM,  1, 0, true,  0, 0},
    [SB_CHANNEL_TURN]          = {"turn",          SB_AFFECTS_TRANSFORM,  1, 0, true,  0, 0},
    [SB_CHANNEL_SCALE]         = {"scale",         SB_AFFECTS_TRANSFORM,  1, 0, true,  0, 1},
    [SB_CHANNEL_QUAT_X]        = {"quaternion x",  SB_AFFECTS_TRANSFORM,  4, 0, true,  0, 0},
    [SB_CHANNEL_QUAT_Y]        = {"quaternion y",  SB_AFFECTS_TRANSFORM,  4, 1, true,  0, 0},
    [SB_CHANNEL_QUAT_Z]        = {"quaternion z",  SB_AFFECTS_TRANSFORM,  4, 2, true,  0, 0},
    [SB_CHANNEL_QUAT_W]        = {"quaternion w",  SB_AFFECTS_TRANSFORM,  4, 3, true,  0, 1},
    [SB_CHANNEL_TEXTURE_SHIFT] = {"texture shift", SB_AFFECTS_MATERIAL,   1, 0, true,  0, 0},
    [SB_CHANNEL_COLOR]         = {"colour",        SB_AFFECTS_MATERIAL,   1, 0, true,  0, 1},
    [SB_CHANNEL_OPACITY]       = {"opacity",       SB_AFFECTS_MATERIAL,   1, 0, true,  0, 1},
    [SB_CHANNEL_EMISSION]      = {"emission",      SB_AFFECTS_MATERIAL,   1, 0, false, 0, 1},
    [SB_CHANNEL_VOLUME]        = {"volume",        SB_AFFECTS_SOUND,      1, 0, false, 0, 1},
    [SB_CHANNEL_PITCH]         = {"pitch",         SB_AFFECTS_SOUND,      1, 0, false, 0, 1},
    [SB_CHANNEL_SIGNAL]        = {"signal",        SB_AFFECTS_SIGNAL,     1, 0, false, 0, 0},
    [SB_CHANNEL_KEYED_MOVE]    = {"keyed move",    SB_AFFECTS_TRANSFORM,  1, 0, true,  3, -INFINITY},
    [SB_CHANNEL_KEYED_TURN]    = {"keyed turn",    SB_AFFECTS_TRANSFORM,  1, 0, true,  4, -INFINITY},
    [SB_CHANNEL_MORPH]         = {"morph",         SB_AFFECTS_SHAPE,      1, 0, false, 0, 0},
};
// clang-format on
