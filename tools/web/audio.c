// Sound on a page. The browser decodes and mixes, from a table of the voices as the camera hears them.
#include "simplay/audio.h"

#include "simplay/hearing.h"
#include "web/web.h"

// All are floats, so that the page reads the table as one array.
typedef struct heard_voice {
    float sound, gains[2], pitch, loops, starts;
} heard_voice;

struct audio {
    SB_ARRAY(heard_voice) voices;
};

audio *audio_open(sb_arena *arena, const sb_model *model, const char *file, sb_diags *diags) {
    (void)file;
    (void)diags;
    audio *mixer = SB_NEW(arena, audio, 1);
    mixer->voices.count = sb_model_describe(model).voices;
    mixer->voices.at = SB_NEW(arena, heard_voice, mixer->voices.count);
    return mixer;
}

// The page pauses the sound itself.
void audio_update(audio *mixer, sb_instance *instance, const view *listener, bool audible) {
    (void)audible;
    sb_voice voice;
    for (uint32_t i = 0; i < mixer->voices.count && sb_instance_voice(instance, i, &voice); i++) {
        heard_voice *heard = &mixer->voices.at[i];
        *heard = (heard_voice){.sound = (float)voice.sound,
                               .pitch = (float)sb_clamp(voice.pitch, 0, 64),
                               .loops = voice.loops,
                               .starts = (float)voice.starts};
        voice_gains(&voice, listener, heard->gains);
    }
}

// These two return the address of an SB_ARRAY.
EXPORT(const void *, voices, (void)) {
    return &web.player->now.audio->voices;
}

EXPORT(const void *, sound_file, (uint32_t sound)) {
    return &sb_model_sound(playing()->model, sound)->data;
}

EXPORT(const char *, sound_name, (uint32_t sound)) {
    return sb_model_sound(playing()->model, sound)->name;
}
