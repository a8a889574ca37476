// Sounds, through libsndfile: WAV, FLAC, Ogg Vorbis and MP3, told by their bytes.
//
// A function that returns a phrase returns NULL on success, and otherwise the reason.
#pragma once

#include "base/bytes.h"

#define SB_LIMIT_SOUND_FRAMES 100000000U // of one sound: over half an hour at 48 kHz

typedef struct sb_sound_info {
    const char *extension; // that programs expect of such a file
    double length_s;
} sb_sound_info;

// Reads the header alone.
const char *sb_sound_inspect(sb_bytes data, sb_sound_info *info);

// One channel, at the file's own rate.
typedef struct sb_wave {
    SB_ARRAY(int16_t) samples;
    int rate_hz;
} sb_wave;

// Mixes the file's channels into one. A file that is cut short gives what it has.
const char *sb_sound_decode(sb_arena *arena, sb_bytes data, sb_wave *wave);

// A FLAC file of the wave. Returns no bytes if FLAC cannot hold it, as at some odd rates.
sb_bytes sb_flac_encode(sb_arena *arena, const sb_wave *wave);
