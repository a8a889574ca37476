// Channels: what a driver can do with its value. The table says how each behaves, so that a pass need not know each by
// name, and the order of the enumeration means nothing.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// With v the driver's value. The numbers go into packages: add at the end only, with a row in channel.c.
typedef enum sb_channel {
    SB_CHANNEL_STATE,   // picks the child whose `state` is v, rounded; only as the first driver of a group
    SB_CHANNEL_VISIBLE, // shows the node while v is not 0
    SB_CHANNEL_MOVE,    // by v * axis
    SB_CHANNEL_TURN,    // by v radians about `axis`, which is of unit length
    SB_CHANNEL_SCALE,   // by v where `axis` has a 1, and by 1 where it has a 0
    SB_CHANNEL_QUAT_X,  // these four come together and in this order, and are normalised
    SB_CHANNEL_QUAT_Y,
    SB_CHANNEL_QUAT_Z,
    SB_CHANNEL_QUAT_W,
    SB_CHANNEL_TEXTURE_SHIFT, // adds (v - floor(v)) * axis.xy to texture coordinates
    SB_CHANNEL_COLOR,         // multiplies red, green and blue as SCALE does x, y and z
    SB_CHANNEL_OPACITY,       // multiplies alpha
    SB_CHANNEL_EMISSION,      // multiplies the emissive colour
    SB_CHANNEL_VOLUME,        // multiplies the volume of the node's emitters
    SB_CHANNEL_PITCH,         // and their pitch
    SB_CHANNEL_SIGNAL,        // writes the variable `signal`, for later drivers to read; `node` is optional
    SB_CHANNEL_KEYED_MOVE,    // by the value of its `keyframes` at the time v
    SB_CHANNEL_KEYED_TURN,    // likewise, by a quaternion
    SB_CHANNEL_MORPH,         // adds v times the morph target number axis.x to the node's mesh
    SB_CHANNEL_COUNT
} sb_channel;

typedef enum sb_channel_kind {
    SB_AFFECTS_VISIBILITY,
    SB_AFFECTS_TRANSFORM,
    SB_AFFECTS_MATERIAL,
    SB_AFFECTS_SHAPE,
    SB_AFFECTS_SOUND,
    SB_AFFECTS_SIGNAL,
} sb_channel_kind;

typedef struct sb_channel_info {
    const char *name; // also its spelling in glTF `extras`
    sb_channel_kind kind;
    uint8_t width;     // how many neighbouring drivers make one value: 4 for a quaternion, otherwise 1
    uint8_t component; // which of those this is, from 0
    bool inherited;    // it also acts on the nodes below
    uint8_t key_width; // the numbers in a value of its `keyframes`; 0 if it has none
    double neutral;    // the value that leaves a node at rest
} sb_channel_info;

extern const sb_channel_info sb_channels[SB_CHANNEL_COUNT];

static inline const char *sb_channel_name(sb_channel channel) {
    return sb_channels[channel].name;
}

static inline bool sb_channel_moves(sb_channel channel) {
    return sb_channels[channel].kind == SB_AFFECTS_TRANSFORM;
}

// Whether a driver on this channel is a whole transform, or the first component of one.
static inline bool sb_channel_begins_motion(sb_channel channel) {
    return sb_channel_moves(channel) && sb_channels[channel].component == 0;
}
