#include "simplay/audio.h"

#include "simbake/media.h"
#include "simplay/hearing.h"

#include <SDL.h>

enum { RATE_HZ = 48000, BUFFER_FRAMES = 1024 };

// The mixer's side of an sb_voice. The audio thread reads and writes these; the main thread does so only under its
// lock.
typedef struct channel {
    const sb_samples *wave;
    double position, step; // in samples of the wave
    float gain[2], wanted_gain[2];
    bool playing, loops;
    uint32_t starts;
} channel;

struct audio {
    SDL_AudioDeviceID device;
    sb_samples **waves; // NULL for a damaged one
    channel *channels;
    uint32_t channel_count;
    float peak; // of the recent mix
};

// ---- Mixing

static void mix_channel(channel *c, float *out, size_t frames) {
    const sb_samples *w = c->wave;
    for (size_t i = 0; i < frames && c->playing; i++) {
        size_t at = (size_t)c->position;
        float share = (float)(c->position - (double)at);
        float sample = ((float)w->at[at] * (1 - share) + (float)w->at[(at + 1) % w->count] * share) / 32768;
        for (int ear = 0; ear < 2; ear++) {
            c->gain[ear] += (c->wanted_gain[ear] - c->gain[ear]) * 0.01F; // a jump would click
            out[2 * i + ear] += sample * c->gain[ear];
        }
        c->position += c->step;
        if (c->position >= (double)w->count) {
            c->position = fmod(c->position, (double)w->count);
            c->playing = c->loops;
        }
    }
}

static void mix(void *context, Uint8 *stream, int size) {
    audio *mixer = context;
    float *out = memset(stream, 0, (size_t)size);
    size_t count = (size_t)size / sizeof *out;
    for (uint32_t i = 0; i < mixer->channel_count; i++)
        mix_channel(&mixer->channels[i], out, count / 2);
    // The sounds of a whole train add up to more than the device takes. The mix is turned down at once, and up slowly.
    for (size_t i = 0; i < count; i++) {
        mixer->peak = fmaxf(fmaxf(mixer->peak * 0.99999F, fabsf(out[i])), 1);
        out[i] /= mixer->peak;
    }
}

// ---- Following the instance

static void follow(channel *c, const sb_samples *w, const sb_voice *voice, const view *listener) {
    voice_gains(voice, listener, c->wanted_gain);
    c->wave = w;
    c->step = sb_clamp(voice->pitch, 0, 64) * w->rate_hz / RATE_HZ;
    c->loops = voice->loops;

    if (voice->loops) {
        c->playing = c->step > 0 && c->wanted_gain[0] + c->wanted_gain[1] + c->gain[0] + c->gain[1] > 1e-4;
    } else if (voice->starts > c->starts) {
        c->playing = c->step > 0;
        c->position = 0;
        memcpy(c->gain, c->wanted_gain, sizeof c->gain);
    }
    c->starts = voice->starts;
}

void audio_update(audio *mixer, sb_instance *instance, const view *listener, bool audible) {
    SDL_LockAudioDevice(mixer->device);
    sb_voice voice;
    for (uint32_t i = 0; i < mixer->channel_count && sb_instance_voice(instance, i, &voice); i++) {
        if (!audible)
            mixer->channels[i].starts = voice.starts;
        else if (mixer->waves[voice.sound] && mixer->waves[voice.sound]->count)
            follow(&mixer->channels[i], mixer->waves[voice.sound], &voice, listener);
    }
    SDL_UnlockAudioDevice(mixer->device);
    SDL_PauseAudioDevice(mixer->device, !audible);
}

// ---- Opening

static void close_device(void *context) {
    const audio *mixer = context;
    SDL_CloseAudioDevice(mixer->device);
}

static void free_samples(void *samples) {
    sb_samples_free(samples);
}

audio *audio_open(sb_arena *arena, const sb_model *model, const char *file, sb_diags *diags) {
    sb_model_info info = sb_model_describe(model);
    if (!info.voices || (!SDL_WasInit(SDL_INIT_AUDIO) && SDL_InitSubSystem(SDL_INIT_AUDIO) != 0))
        return NULL;
    audio *mixer = SB_NEW(arena, audio, 1);
    mixer->waves = SB_NEW(arena, sb_samples *, info.sounds);
    mixer->channels = SB_NEW(arena, channel, info.voices);
    mixer->channel_count = info.voices;
    const sb_sound *sound;
    for (uint32_t i = 0; (sound = sb_model_sound(model, i)); i++) {
        mixer->waves[i] = sb_samples_decode(sound, NULL);
        sb_defer(arena, free_samples, mixer->waves[i]);
        if (!mixer->waves[i])
            sb_warn(diags, SB_DIAG_DAMAGED, sb_in_file(file), "the sound '%s' is left out: it cannot be decoded",
                    sound->name);
    }

    SDL_AudioSpec wanted = {.freq = RATE_HZ,
                            .format = AUDIO_F32SYS,
                            .channels = 2,
                            .samples = BUFFER_FRAMES,
                            .callback = mix,
                            .userdata = mixer};
    mixer->device = SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0);
    if (!mixer->device)
        return NULL;
    sb_defer(arena, close_device, mixer);
    return mixer;
}
