// .mad: clips, as time ranges of one timeline of scalar curves.
#include "base/encoding.h"
#include "formats/homeworld/iff.h"
#include "formats/homeworld/ship.h"

enum { KEY_BYTES = 32, LONGEST_NAME = 256 };

typedef struct mad_curve {
    const char *attribute; // what follows the last underscore of its name; the rest is unreliable
    uint32_t channel;      // or SB_NONE
    sb_curve curve;
} mad_curve;

typedef struct mad {
    sb_hw_ship *ship;
    const char *path;
    sb_reader info, strings, marks, keys;
    SB_ARRAY(mad_curve) curves;
} mad;

static const char *take_name(const mad *m, sb_reader *in) {
    uint32_t offset = sb_take_u32(in);
    in->failed |= offset >= sb_reader_left(&m->strings);
    if (in->failed)
        return "";
    const char *name = (const char *)m->strings.data + m->strings.offset + offset;
    size_t room = SB_MIN(sb_reader_left(&m->strings) - offset, LONGEST_NAME);
    const char *end = memchr(name, 0, room);
    return sb_name_decode(m->ship->arena, sb_str_between(name, end ? end : name + room), SB_DEFAULT_ENCODING);
}

// A tangent is a direction in seconds and values.
static double take_slope(sb_reader *in, bool *is_zero) {
    double x = sb_take_f32(in), y = sb_take_f32(in);
    *is_zero = x == 0 && y == 0;
    return x != 0 && isfinite(y / x) ? y / x : 0;
}

static void read_keys(const mad *m, sb_reader *in, sb_curve *curve) {
    uint32_t count = sb_take_u32(in);
    in->failed |= count > sb_reader_left(in) / KEY_BYTES;
    for (uint32_t i = 0; i < count && !in->failed; i++) {
        sb_location where = sb_at_byte(m->path, in->offset);
        sb_key key = {.x = sb_take_f64(in)};
        bool steps;
        key.y = sb_take_f64(in);
        key.slope_in = take_slope(in, &steps);
        key.slope_out = take_slope(in, &steps);
        key.interpolation = steps ? SB_STEP : SB_CUBIC;
        if (fabs(key.x) < 1e30 && fabs(key.y) < 1e30 && (!curve->keys.count || key.x >= SB_LAST(curve->keys).x))
            SB_PUSH(m->ship->arena, &curve->keys, key);
        else
            sb_warn_once(m->ship->importer->diags, SB_DIAG_DAMAGED, where,
                         "a key is out of order, or is not a number, and is left out");
    }
    sb_hw_straighten(curve);
}

static void read_curve(mad *m, sb_reader *in) {
    sb_location where = sb_at_byte(m->path, in->offset);
    const char *name = take_name(m, in), *last = strrchr(name, '_');
    mad_curve curve = {.attribute = last ? last + 1 : name, .channel = SB_NONE};
    for (uint32_t c = 0; c < SB_HW_CHANNELS; c++)
        if (sb_str_is_nocase(sb_str_of(curve.attribute), sb_hw_channel_names[c]))
            curve.channel = c;
    read_keys(m, in, &curve.curve);
    if (sb_take_u64(in) && curve.channel != SB_NONE)
        sb_warn(m->ship->importer->diags, SB_DIAG_UNSUPPORTED, where,
                "the curve '%s' is to go on beyond its keys; it holds their values instead", name);
    SB_PUSH(m->ship->arena, &m->curves, curve);
}

static void read_joint(const mad *m, sb_reader *in, sb_hw_clip *clip) {
    const char *joint = take_name(m, in);
    for (uint32_t count = sb_take_u32(in); count && !in->failed; count--) {
        uint32_t index = sb_take_u32(in);
        in->failed |= index >= m->curves.count;
        if (in->failed)
            return;
        const mad_curve *curve = &m->curves.at[index];
        if (curve->channel != SB_NONE && curve->curve.keys.count)
            SB_PUSH(m->ship->arena, &clip->tracks,
                    (sb_hw_track){.joint = joint, .channel = curve->channel, .curve = curve->curve});
        else if (curve->channel == SB_NONE)
            sb_note(m->ship->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(m->path),
                    "curves of '%s' move no joint, and are left out", curve->attribute);
    }
}

static void read_clip(const mad *m, sb_reader *in) {
    sb_hw_clip clip = {.where = sb_at_byte(m->path, in->offset)};
    clip.name = take_name(m, in);
    clip.start_s = sb_take_f32(in);
    clip.end_s = sb_take_f32(in);
    clip.loop_start_s = sb_take_f32(in);
    clip.loop_end_s = sb_take_f32(in);
    for (uint32_t count = sb_take_u32(in); count && !in->failed; count--)
        read_joint(m, in, &clip);
    if (!in->failed)
        SB_PUSH(m->ship->arena, &m->ship->clips, clip);
}

static bool read_chunks(mad *m, sb_reader *form) {
    sb_importer *importer = m->ship->importer;
    for (sb_iff_chunk chunk; sb_iff_next(form, &chunk);) {
        if (chunk.overruns)
            return sb_import_refuse(importer, SB_DIAG_DAMAGED, sb_at_byte(m->path, chunk.offset),
                                    "the chunk '%s' runs past the end of the file", chunk.name);
        m->info = sb_iff_is(&chunk, "INFO") ? chunk.in : m->info;
        m->strings = sb_iff_is(&chunk, "STRI") ? chunk.in : m->strings;
        m->marks = sb_iff_is(&chunk, "MARK") ? chunk.in : m->marks;
        m->keys = sb_iff_is(&chunk, "CURV") ? chunk.in : m->keys;
    }
    sb_take_u32(&m->info); // frames a second, although all times are seconds
    uint32_t clips = sb_take_u32(&m->info), curves = sb_take_u32(&m->info);
    for (; curves && !m->keys.failed; curves--)
        read_curve(m, &m->keys);
    for (; clips && !m->keys.failed && !m->marks.failed; clips--)
        read_clip(m, &m->marks);

    const sb_reader *failed = m->info.failed ? &m->info : m->keys.failed ? &m->keys : &m->marks;
    return !failed->failed || sb_import_refuse(importer, SB_DIAG_DAMAGED, sb_at_byte(m->path, failed->offset),
                                               "the file's counts do not agree with its names, curves and clips");
}

bool sb_hw_read_mad(sb_hw_ship *ship, const char *path, sb_bytes bytes) {
    sb_reader file = sb_reader_of(bytes);
    sb_iff_chunk form;
    if (sb_str_starts_nocase(sb_str_of_bytes(bytes), "Mellonn"))
        return sb_import_refuse(ship->importer, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                                "this .mad file is of the first Homeworld; only those of Homeworld 2 can be read");
    if (!sb_iff_next(&file, &form) || !sb_iff_is(&form, "MAD "))
        return sb_import_refuse(ship->importer, SB_DIAG_DAMAGED, sb_in_file(path),
                                "this is not a .mad file of Homeworld 2");
    if (form.overruns)
        return sb_import_refuse(ship->importer, SB_DIAG_CUT_SHORT, sb_at_byte(path, bytes.count),
                                "the file ends before its clips do");
    mad m = {.ship = ship, .path = path};
    m.info = m.strings = m.marks = m.keys = sb_reader_of((sb_bytes){0});
    ship->clips.count = 0;
    bool read = read_chunks(&m, &form.in);
    ship->clips.count = read ? ship->clips.count : 0;
    return read;
}
