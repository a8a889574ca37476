#include "hostile/made_hod.h"

#include "base/bytes.h"

typedef struct maker {
    sb_arena *arena;
    bool remastered;
    sb_writer texels, vertices, indices; // of the pool
} maker;

static void put_counted(sb_writer *out, const char *text) {
    sb_put_u32(out, (uint32_t)strlen(text));
    sb_put_text(out, text);
}

static void put_big_endian(sb_writer *out, uint32_t value) {
    for (int shift = 24; shift >= 0; shift -= 8)
        sb_put_u8(out, (uint8_t)(value >> shift));
}

// With a version it is an NRML chunk, and otherwise a FORM.
static void put_chunk(sb_writer *out, const char *name, uint32_t version, sb_bytes payload) {
    sb_put_text(out, version ? "NRML" : "FORM");
    put_big_endian(out, payload.count + (version ? 8 : 4));
    sb_put_text(out, name);
    if (version)
        put_big_endian(out, version);
    sb_put(out, payload.at, payload.count);
}

// ---- The pool

static size_t longest_match(sb_bytes plain, size_t at, size_t *distance) {
    size_t longest = 0;
    for (size_t from = 0; from < at; from++) {
        size_t length = 0;
        while (length < 258 && at + length < plain.count && plain.at[from + length] == plain.at[at + length])
            length++;
        *distance = length >= longest ? at - from : *distance;
        longest = SB_MAX(longest, length);
    }
    return longest;
}

static void put_match(sb_writer *out, uint32_t more, uint32_t distance) {
    if (!more && distance < 64)
        sb_put_u8(out, (uint8_t)(distance << 2));
    else if (!more)
        sb_put_u16(out, (uint16_t)(distance << 2 | 1));
    else if (more < 16)
        sb_put_u16(out, (uint16_t)(distance << 6 | more << 2 | 2));
    else
        sb_put_u32(out, distance << 11 | more << 3 | 7);
}

static sb_bytes packed(sb_arena *arena, sb_bytes plain) {
    sb_writer out = {.arena = arena};
    for (size_t at = 0; at < plain.count;) {
        uint32_t flags = 1U << 31, flags_at = out.bytes.count;
        sb_put_u32(&out, 0);
        for (int item = 0; item < 31 && at < plain.count; item++) {
            size_t distance = 0, length = longest_match(plain, at, &distance);
            if (length >= 3)
                put_match(&out, (uint32_t)length - 3, (uint32_t)distance);
            else
                sb_put_u8(&out, plain.at[at]);
            flags |= (uint32_t)(length >= 3) << item;
            at += length >= 3 ? length : 1;
        }
        sb_patch_u32(&out, flags_at, flags);
    }
    sb_put_u32(&out, 0);
    return out.bytes;
}

static void put_pool(const maker *m, sb_writer *file, bool packs) {
    const sb_bytes streams[] = {m->texels.bytes, m->vertices.bytes, m->indices.bytes};
    sb_writer pool = {.arena = m->arena};
    sb_put_u32(&pool, 3518);
    for (size_t i = 0; i < SB_COUNT(streams); i++) {
        sb_bytes stored = packs ? packed(m->arena, streams[i]) : streams[i];
        sb_put_u32(&pool, stored.count);
        sb_put_u32(&pool, streams[i].count);
        sb_put(&pool, stored.at, stored.count);
    }
    put_chunk(file, "POOL", 0, pool.bytes);
}

// ---- Textures and materials

enum { GREY = 0x8410, GREEN = 0x07E0, RED = 0xF800, YELLOW = 0xFFE0, FLAT = 0x841F };

// `colors` are of the quarters in reading order, and `clear` is the one of them that has an alpha of 0.
static void put_texture(maker *m, sb_writer *out, const char *name, const uint16_t colors[4], int clear) {
    sb_writer chunk = {.arena = m->arena}, *texels = m->remastered ? &m->texels : &chunk;
    put_counted(&chunk, name);
    sb_put_text(&chunk, "DXT5");
    sb_put_u32(&chunk, 2);
    for (uint32_t side = 8; side >= 4; side /= 2) {
        sb_put_u32(&chunk, side);
        sb_put_u32(&chunk, side);
        for (uint32_t block = 0; block < side * side / 16; block++) {
            int quarter = (int)(m->remastered ? block ^ 2 : block);
            sb_put_u64(texels, quarter == clear ? 0 : 0xFFFF);
            sb_put_u64(texels, (uint64_t)colors[quarter] * 0x10001);
        }
    }
    put_chunk(out, "LMIP", 0, chunk.bytes);
}

static void put_material(maker *m, sb_writer *out, const char *shader) {
    static const char *const parameters[] = {"$diffuse", "$glow", "$team", "$normal"};
    uint32_t count = m->remastered ? 4 : 2;
    sb_writer chunk = {.arena = m->arena};
    put_counted(&chunk, "plates");
    put_counted(&chunk, shader);
    sb_put_u32(&chunk, count);
    for (uint32_t i = 0; i < count; i++) {
        sb_put_u32(&chunk, 5);
        sb_put_u32(&chunk, 4);
        sb_put_u32(&chunk, i);
        put_counted(&chunk, parameters[i]);
    }
    put_chunk(out, "STAT", 1001, chunk.bytes);
    put_texture(m, out, "plates_DIFF", (uint16_t[]){GREY, GREY, GREY, GREY}, 1);
    put_texture(m, out, "plates_GLOW", (uint16_t[]){GREEN, 0, 0, 0}, 2);
    if (!m->remastered)
        return;
    put_texture(m, out, "plates_TEAM", (uint16_t[]){YELLOW, GREEN, RED, YELLOW}, -1);
    put_texture(m, out, "plates_NORM", (uint16_t[]){FLAT, FLAT, FLAT, FLAT}, -1);
}

// ---- Meshes and joints

static void put_level(maker *m, sb_writer *out, uint32_t level, uint32_t triangles) {
    static const uint16_t corners[] = {0, 1, 2, 2, 1, 3};
    sb_writer chunk = {.arena = m->arena};
    const uint32_t header[] = {level, 1, 0, 0x600B, 2 + triangles};
    for (size_t i = 0; i < SB_COUNT(header); i++)
        sb_put_u32(&chunk, header[i]);
    for (uint32_t v = 0; v < 2 + triangles; v++) {
        float x = (float)(v & 1), y = (float)(v >> 1);
        const float numbers[16] = {2 * x, 2 * y, 0, 1, 0, 0, 1, 1, x, m->remastered ? y : 1 - y, 1, 0, 0, 0, 1, 0};
        for (size_t i = 0; i < SB_COUNT(numbers); i++)
            sb_put_f32(m->remastered ? &m->vertices : &chunk, numbers[i]);
    }
    sb_put_u16(&chunk, m->remastered ? 0xFFFF : 1);
    if (!m->remastered)
        sb_put_u32(&chunk, 514);
    sb_put_u32(&chunk, 3 * triangles);
    for (uint32_t i = 0; i < 3 * triangles; i++)
        sb_put_u16(m->remastered ? &m->indices : &chunk, corners[i]);
    put_chunk(out, "BMSH", 1401, chunk.bytes);
}

static void put_mesh(maker *m, sb_writer *out, const char *name, const char *joint, uint32_t levels) {
    sb_writer chunk = {.arena = m->arena};
    put_counted(&chunk, name);
    put_counted(&chunk, joint);
    sb_put_u32(&chunk, levels);
    for (uint32_t level = 0; level < levels; level++)
        put_level(m, &chunk, level, levels - level);
    put_chunk(out, "MULT", 1400, chunk.bytes);
}

static void put_joints(const maker *m, sb_writer *out) {
    sb_writer chunk = {.arena = m->arena};
    sb_put_u32(&chunk, m->remastered ? 0U - 2 : 2);
    for (int j = 0; j < 2; j++) {
        put_counted(&chunk, j ? "DoorR" : "Root");
        put_counted(&chunk, j ? "Root" : "");
        for (int i = 0; i < (m->remastered ? 9 : 12); i++)
            sb_put_f32(&chunk, j && i == 1 ? 7.0F : (float)(!m->remastered && i / 3 == 2));
        sb_put(&chunk, "\0\0", m->remastered ? 0 : 3);
    }
    put_chunk(out, "HIER", 0, chunk.bytes);
}

static void put_marker(const maker *m, sb_writer *out) {
    sb_writer marker = {.arena = m->arena}, wrapper = marker;
    if (m->remastered)
        sb_put_u32(&marker, 1);
    put_counted(&marker, "hinge");
    put_counted(&marker, "DoorR");
    if (!m->remastered)
        sb_put_u64(&marker, 0);
    for (int i = 0; i < 6; i++)
        sb_put_f64(&marker, i == 0);
    put_chunk(&wrapper, "HEAD", 1, marker.bytes);
    put_chunk(out, m->remastered ? "MRKS" : "MRKR", 0, m->remastered ? marker.bytes : wrapper.bytes);
}

sb_bytes made_hod(sb_arena *arena, hod_layout layout, const char *shader) {
    sb_writer file = {.arena = arena}, model = file, tree = file;
    maker m = {arena, layout != HOD_CLASSIC, file, file, file};
    put_material(&m, &model, shader);
    put_mesh(&m, &model, "hull", "Root", 2);
    put_mesh(&m, &model, "door", "DoorR", 1);
    put_joints(&m, &tree);
    put_marker(&m, &tree);

    put_chunk(&file, "VERS", 0, sb_bytes_of("\0\2\0", 4));
    put_chunk(&file, "NAME", 0, sb_bytes_of("Homeworld2 Multi Mesh File", 26));
    if (m.remastered)
        put_pool(&m, &file, layout == HOD_PACKED);
    put_chunk(&file, "HVMD", 0, model.bytes);
    put_chunk(&file, "DTRM", 0, tree.bytes);
    return file.bytes;
}

void make_hod_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds) {
    (void)s, (void)folder;
    SB_PUSH(arena, seeds, (sb_output){"classic.hod", made_hod(arena, HOD_CLASSIC, "ship")});
    SB_PUSH(arena, seeds, (sb_output){"stored.hod", made_hod(arena, HOD_STORED, "matteAlpha")});
    SB_PUSH(arena, seeds, (sb_output){"packed.hod", made_hod(arena, HOD_PACKED, "ship")});
}
