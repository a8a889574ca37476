// Mending the FBX file that Assimp writes. It stamps files with the time, and version 5.2.5 leaves out the empty record
// that must end each list of nodes in a binary FBX file, so that nothing can read it. It ties scale curves to a
// property that does not exist. Its Euler angles jump at each half turn, and some versions cut the times of keys to
// whole seconds, so the keys are our own.
#include "simbake-assimp/curves.h"

#include <math.h>

#define FBX_TICKS_PER_S 46186158000.0
#define FBX_LATEST_S 1e8 // whose ticks fit 63 bits

enum {
    FBX_HEADER_BYTES = 27,
    FBX_WIDE_VERSION = 7500, // from here on, offsets have 64 bits
    FBX_EMPTY_RECORD_BYTES = 25,
    FBX_ARRAY_HEADER_BYTES = 13,
    FBX_FOOTER_CODE_BYTES = 16,
    FBX_TAIL_BYTES = 140, // the version, zeros, and a closing code; before it the file is padded
};

static void put_zeros(sb_writer *out, size_t count) {
    memset(SB_EXTEND(out->arena, &out->bytes, count), 0, count);
}

// ---- Curves

typedef struct fbx {
    sb_writer out;
    const scene_curves *curves; // in the order of the file's
    uint32_t curves_begun;
} fbx;

// Adds a node whose one property is an array, but for the array's items.
static void begin_array_node(sb_writer *out, sb_str name, char type, uint32_t count, uint32_t size) {
    uint64_t property_bytes = FBX_ARRAY_HEADER_BYTES + (uint64_t)count * size;
    sb_put_u64(out, out->bytes.count + FBX_EMPTY_RECORD_BYTES + name.size + property_bytes);
    sb_put_u64(out, 1);
    sb_put_u64(out, property_bytes);
    sb_put_u8(out, (uint8_t)name.size);
    sb_put_str(out, name);
    sb_put_u8(out, (uint8_t)type);
    sb_put_u32(out, count);
    sb_put_u32(out, 0); // not compressed
    sb_put_u32(out, count * size);
}

// Writes our own version of a node that holds a curve's keys. Returns false if it is another node.
static bool replace_keys(fbx *f, sb_str name) {
    f->curves_begun += sb_str_is_nocase(name, "AnimationCurve");
    uint32_t number = f->curves_begun - 1;
    if (!f->curves_begun || number / CURVES_A_NODE >= f->curves->nodes.count)
        return false;
    const curve *c = &f->curves->nodes.at[number / CURVES_A_NODE].at[number % CURVES_A_NODE];
    if (sb_str_is_nocase(name, "KeyTime")) {
        begin_array_node(&f->out, name, 'l', c->times_s.count, sizeof(int64_t));
        SB_EACH (const double, time_s, c->times_s)
            sb_put_u64(&f->out, (uint64_t)llround(fmin(*time_s, FBX_LATEST_S) * FBX_TICKS_PER_S));
    } else if (sb_str_is_nocase(name, "KeyValueFloat")) {
        begin_array_node(&f->out, name, 'f', c->values.count, sizeof(float));
        sb_put(&f->out, c->values.at, c->values.count * sizeof(float));
    } else if (sb_str_is_nocase(name, "KeyAttrRefCount")) {
        begin_array_node(&f->out, name, 'i', 1, sizeof(uint32_t));
        sb_put_u32(&f->out, c->values.count);
    } else {
        return false;
    }
    return true;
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
        if (replace_keys(f, name)) {
            sb_seek(in, node_end);
            continue;
        }
        sb_put(out, in->data + start, in->offset - start);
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

sb_bytes repair_fbx(sb_arena *arena, sb_bytes file, const scene_curves *curves) {
    sb_reader in = sb_reader_of(file);
    sb_seek(&in, FBX_HEADER_BYTES - 4);
    if (sb_take_u32(&in) < FBX_WIDE_VERSION || file.count < FBX_HEADER_BYTES + FBX_FOOTER_CODE_BYTES + FBX_TAIL_BYTES)
        return file;
    fbx f = {.out.arena = arena, .curves = curves};
    sb_put(&f.out, file.at, FBX_HEADER_BYTES);
    copy_nodes(&in, file.count - FBX_FOOTER_CODE_BYTES - FBX_TAIL_BYTES, false, &f);
    put_zeros(&f.out, FBX_EMPTY_RECORD_BYTES);
    sb_put(&f.out, file.at + in.offset, FBX_FOOTER_CODE_BYTES);
    put_zeros(&f.out, 4);
    put_zeros(&f.out, 16 - f.out.bytes.count % 16);
    sb_put(&f.out, file.at + file.count - FBX_TAIL_BYTES, FBX_TAIL_BYTES);
    return f.out.bytes;
}
