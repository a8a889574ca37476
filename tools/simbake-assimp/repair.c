// Mending what Assimp writes. It stamps files with the time, and version 5.2.5 leaves out the empty record that must
// end each list of nodes in a binary FBX file, so that nothing can read it. Its Euler angles jump at each half turn,
// and it ties scale curves to a property that does not exist.
#include "simbake-assimp/assimp.h"

#include <math.h>

enum {
    FBX_HEADER_BYTES = 27,
    FBX_WIDE_VERSION = 7500, // from here on, offsets have 64 bits
    FBX_EMPTY_RECORD_BYTES = 25,
    FBX_ARRAY_HEADER_BYTES = 13, // Assimp never compresses the values that follow
    FBX_FOOTER_CODE_BYTES = 16,
    FBX_TAIL_BYTES = 140, // the version, zeros, and a closing code; before it the file is padded
};

static void put_zeros(sb_writer *out, size_t count) {
    memset(SB_EXTEND(out->arena, &out->bytes, count), 0, count);
}

// ---- Angles

// Where a curve's values lie in the output.
typedef struct curve {
    size_t offset, count;
} curve;

typedef struct fbx {
    sb_writer out;
    SB_ARRAY(curve) curves; // nine for each node: position, rotation and scale
} fbx;

// Two triples of Euler angles give each rotation. Takes the one, and the whole turns, that are nearest the last key.
static void follow(double now[3], const double last[3]) {
    double twin[] = {now[0] + 180, 180 - now[1], now[2] + 180}, gain = 0;
    for (size_t i = 0; i < 3; i++)
        gain += fabs(remainder(now[i] - last[i], 360)) - fabs(remainder(twin[i] - last[i], 360));
    for (size_t i = 0; i < 3; i++)
        now[i] = last[i] + remainder((gain > 0 ? twin : now)[i] - last[i], 360);
}

static void unwrap(uint8_t *file, const curve axes[3]) {
    double last[3] = {0};
    for (size_t key = 0; key < SB_MIN(axes[0].count, SB_MIN(axes[1].count, axes[2].count)); key++) {
        float degrees[3];
        for (size_t i = 0; i < 3; i++)
            memcpy(&degrees[i], file + axes[i].offset + key * sizeof(float), sizeof(float));
        double now[] = {degrees[0], degrees[1], degrees[2]};
        follow(now, last);
        for (size_t i = 0; i < 3; i++) {
            degrees[i] = (float)(last[i] = now[i]);
            memcpy(file + axes[i].offset + key * sizeof(float), &degrees[i], sizeof(float));
        }
    }
}

// ---- Nodes

// A connection's last property names what it drives. `start` is where the node begins in the output.
static void rename_scale(sb_writer *out, size_t start, uint64_t property_bytes) {
    const sb_str wrong = SB_STR("S\x09\0\0\0Lcl Scale"), right = SB_STR("S\x0B\0\0\0Lcl Scaling");
    if (property_bytes < wrong.size || memcmp(out->bytes.at + out->bytes.count - wrong.size, wrong.at, wrong.size) != 0)
        return;
    out->bytes.count -= (uint32_t)wrong.size;
    sb_put_str(out, right);
    sb_patch_u32(out, start + 2 * sizeof(uint64_t), (uint32_t)(property_bytes - wrong.size + right.size));
}

// Copies the nodes up to `end`, and passes over their empty record if they have one. Returns whether there were any.
static bool copy_nodes(sb_reader *in, size_t end, bool is_date, fbx *f) {
    sb_writer *out = &f->out;
    bool any = false;
    for (; end - in->offset >= FBX_EMPTY_RECORD_BYTES; any = true) {
        size_t start = in->offset, copy_start = out->bytes.count;
        uint64_t node_end = sb_take_u64(in), properties = sb_take_u64(in), property_bytes = sb_take_u64(in);
        sb_str name = {.size = sb_take_u8(in)};
        if (!node_end)
            break;
        name.at = (const char *)sb_take(in, name.size, 1);
        if (!sb_take(in, property_bytes, 1) || node_end < in->offset || node_end > end) { // this is the footer
            *in = (sb_reader){.data = in->data, .size = in->size, .offset = start};
            break;
        }
        sb_put(out, in->data + start, in->offset - start);
        if (sb_str_is_nocase(name, "KeyValueFloat") && property_bytes >= FBX_ARRAY_HEADER_BYTES) {
            size_t size = property_bytes - FBX_ARRAY_HEADER_BYTES;
            SB_PUSH(out->arena, &f->curves, (curve){out->bytes.count - size, size / sizeof(float)});
        }
        if (sb_str_is_nocase(name, "C"))
            rename_scale(out, copy_start, property_bytes);
        if (is_date && property_bytes == 5 && !sb_str_is_nocase(name, "Version"))
            sb_patch_u32(out, out->bytes.count - 4,
                         sb_str_is_nocase(name, "Year")
                             ? 1970
                             : sb_str_is_nocase(name, "Month") || sb_str_is_nocase(name, "Day"));
        bool has_children = copy_nodes(in, node_end, sb_str_is_nocase(name, "CreationTimeStamp"), f);
        if (has_children || !properties || sb_str_is_nocase(name, "AnimationStack") ||
            sb_str_is_nocase(name, "AnimationLayer"))
            put_zeros(out, FBX_EMPTY_RECORD_BYTES);
        sb_patch_u32(out, copy_start, out->bytes.count);
        sb_seek(in, node_end);
    }
    return any;
}

sb_bytes repair_fbx(sb_arena *arena, sb_bytes file) {
    sb_reader in = sb_reader_of(file);
    sb_seek(&in, FBX_HEADER_BYTES - 4);
    if (sb_take_u32(&in) < FBX_WIDE_VERSION || file.count < FBX_HEADER_BYTES + FBX_FOOTER_CODE_BYTES + FBX_TAIL_BYTES)
        return file;
    fbx f = {.out.arena = arena};
    sb_put(&f.out, file.at, FBX_HEADER_BYTES);
    copy_nodes(&in, file.count - FBX_FOOTER_CODE_BYTES - FBX_TAIL_BYTES, false, &f);
    for (size_t rotation = 3; rotation + 3 <= f.curves.count; rotation += 9)
        unwrap(f.out.bytes.at, &f.curves.at[rotation]);
    put_zeros(&f.out, FBX_EMPTY_RECORD_BYTES);
    sb_put(&f.out, file.at + in.offset, FBX_FOOTER_CODE_BYTES);
    put_zeros(&f.out, 4);
    put_zeros(&f.out, 16 - f.out.bytes.count % 16);
    sb_put(&f.out, file.at + file.count - FBX_TAIL_BYTES, FBX_TAIL_BYTES);
    return f.out.bytes;
}

sb_bytes repair_collada(sb_arena *arena, sb_bytes file) {
    static const char *const dates[] = {"<created>", "<modified>"};
    static const char epoch[] = "1970-01-01T00:00:00";
    char *text = sb_str_copy(arena, sb_str_of_bytes(file));
    for (size_t i = 0; i < SB_COUNT(dates); i++) {
        char *date = strstr(text, dates[i]);
        if (date && strcspn(date + strlen(dates[i]), "<") == sizeof epoch - 1)
            memcpy(date + strlen(dates[i]), epoch, sizeof epoch - 1);
    }
    return sb_bytes_of(text, file.count);
}
