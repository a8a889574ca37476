#include "sound/sound.h"

#include <math.h>
#include <sndfile.h>

// ---- A file in memory

static sf_count_t file_size(void *context) {
    const sb_reader *in = context;
    return (sf_count_t)in->size;
}

static sf_count_t file_tell(void *context) {
    const sb_reader *in = context;
    return (sf_count_t)in->offset;
}

static sf_count_t file_seek(sf_count_t offset, int whence, void *context) {
    sb_reader *in = context;
    sf_count_t from = whence == SEEK_CUR ? file_tell(in) : whence == SEEK_END ? file_size(in) : 0;
    in->offset = offset < -from ? 0 : offset > file_size(in) - from ? in->size : (size_t)(from + offset);
    return file_tell(in);
}

static sf_count_t file_read(void *to, sf_count_t wanted, void *context) {
    sb_reader *in = context;
    size_t size = wanted < 0 ? 0 : SB_MIN((size_t)wanted, sb_reader_left(in));
    memcpy(to, sb_take(in, size, 1), size);
    return (sf_count_t)size;
}

// ---- Opening

typedef struct sound_file {
    sb_reader in;
    SF_INFO info;
    SNDFILE *handle;
} sound_file;

// libsndfile reads many more kinds, which the simulators do not; none of them gets to it.
static const char *extension_of(sb_bytes data) {
    static const char *const marks[][2] = {
        {"RIFF", "wav"}, {"RIFX", "wav"}, {"fLaC", "flac"}, {"OggS", "ogg"}, {"ID3", "mp3"}};
    for (size_t i = 0; i < SB_COUNT(marks); i++)
        if (data.count >= 4 && memcmp(data.at, marks[i][0], strlen(marks[i][0])) == 0)
            return marks[i][1];
    bool starts_mpeg_frame = data.count >= 4 && data.at[0] == 0xFF && data.at[1] >= 0xE0;
    return starts_mpeg_frame ? "mp3" : NULL;
}

static void close_file(void *context) {
    const sound_file *file = context;
    if (file->handle)
        sf_close(file->handle);
}

// The caller closes the file, whatever the result.
static const char *open_file(sound_file *file, sb_bytes data) {
    *file = (sound_file){.in = sb_reader_of(data)};
    if (!extension_of(data))
        return data.count ? "the file is not a WAV, FLAC, Ogg or MP3 sound" : "the file is empty";
    SF_VIRTUAL_IO io = {.get_filelen = file_size, .seek = file_seek, .read = file_read, .tell = file_tell};
    file->handle = sf_open_virtual(&io, SFM_READ, &file->info, &file->in);
    if (!file->handle)
        return "the sound is damaged, or its encoding is unknown";
    if ((file->info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_OPUS)
        return "the sound is Opus, and the simulators play only Vorbis from an Ogg file";
    bool has_length = file->info.frames != SF_COUNT_MAX;
    return has_length && file->info.frames > SB_LIMIT_SOUND_FRAMES
               ? "the sound has over 100000000 frames (SB_LIMIT_SOUND_FRAMES)"
               : NULL;
}

const char *sb_sound_inspect(sb_bytes data, sb_sound_info *info) {
    sound_file file;
    const char *problem = open_file(&file, data);
    close_file(&file);
    bool is_flac = (file.info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC; // it too may begin with an ID3 tag
    *info = (sb_sound_info){.extension = is_flac ? "flac" : extension_of(data)};
    if (!problem && file.info.frames != SF_COUNT_MAX)
        info->length_s = (double)file.info.frames / file.info.samplerate;
    return problem;
}

// ---- Decoding

static int16_t mix_frame(const float *frame, int channels) {
    float sum = 0;
    for (int i = 0; i < channels; i++)
        sum += frame[i];
    return (int16_t)lrintf(fmaxf(fminf(sum / (float)channels * 32768, INT16_MAX), INT16_MIN));
}

const char *sb_sound_decode(sb_arena *arena, sb_bytes data, sb_wave *wave) {
    enum { BLOCK_FRAMES = 4096 };
    sb_arena *scratch = sb_arena_child(arena);
    sound_file *file = SB_NEW(scratch, sound_file, 1);
    sb_defer(scratch, close_file, file);
    const char *problem = open_file(file, data);
    *wave = (sb_wave){.rate_hz = file->info.samplerate};

    int channels = file->info.channels;
    float *block = problem ? NULL : SB_NEW(scratch, float, (size_t)channels *BLOCK_FRAMES);
    while (block && wave->samples.count < SB_LIMIT_SOUND_FRAMES) {
        sf_count_t frames = sf_readf_float(file->handle, block, BLOCK_FRAMES);
        if (frames <= 0)
            break;
        int16_t *samples = SB_EXTEND(arena, &wave->samples, (size_t)frames);
        for (sf_count_t i = 0; i < frames; i++)
            samples[i] = mix_frame(block + i * channels, channels);
    }
    sb_arena_free(scratch);
    return problem;
}

// ---- Encoding

// The room is taken beforehand, since a library's callback may not allocate. `cursor.size` is what has been written.
typedef struct written_file {
    sb_reader cursor;
    uint8_t *bytes;
    size_t room;
} written_file;

static sf_count_t file_write(const void *from, sf_count_t size, void *context) {
    written_file *out = context;
    if (size < 0 || (size_t)size > out->room - out->cursor.offset)
        return 0;
    memcpy(out->bytes + out->cursor.offset, from, (size_t)size);
    out->cursor.offset += (size_t)size;
    out->cursor.size = SB_MAX(out->cursor.size, out->cursor.offset);
    return size;
}

sb_bytes sb_flac_encode(sb_arena *arena, const sb_wave *wave) {
    sb_arena *scratch = sb_arena_child(arena);
    written_file out = {.room = (size_t)wave->samples.count * 9 / 4 + 16384}; // noise grows a little
    out.bytes = sb_alloc_raw(scratch, out.room, 1);
    SF_VIRTUAL_IO io = {.get_filelen = file_size, .seek = file_seek, .write = file_write, .tell = file_tell};
    SF_INFO info = {.samplerate = wave->rate_hz, .channels = 1, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16};
    SNDFILE *file = wave->samples.count ? sf_open_virtual(&io, SFM_WRITE, &info, &out) : NULL;
    bool written = file && sf_write_short(file, wave->samples.at, wave->samples.count) == wave->samples.count;
    written = file && sf_close(file) == 0 && written;
    size_t size = written ? out.cursor.size : 0;
    sb_bytes flac = sb_bytes_of(sb_clone(arena, out.bytes, size, 1), size);
    sb_arena_free(scratch);
    return flac;
}
