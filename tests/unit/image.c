// The decoders, colour keys and the PNG encoder.
//
// Every file of data/images is the same 13 x 9 picture, saved by Pillow or ImageMagick: squares of 4 texels in red,
// green, blue and white. In those with "clear" in their name, blue is transparent.
#include "support/support.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/walk.h"
#include "image/blocks.h"

#include <stdlib.h>

#define BYTES(...) sb_bytes_of((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static const char color_letters[] = "RGBWK";
static const sb_rgba colors[] = {
    {255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}, {0, 0, 0, 255}};

static sb_names sample_names(fixture *f) {
    sb_files files = sb_files_on(f->arena, NULL);
    sb_names names = sb_files_walk(&files, data_file(f, "images"), NULL, NULL);
    assert_true(names.count > 20);
    return names;
}

static sb_bytes sample(fixture *f, const char *name) {
    sb_bytes bytes;
    assert_null(sb_os_disk.read(&sb_os_disk, f->arena, data_file(f, sb_sprintf(f->arena, "images/%s", name)), &bytes));
    return bytes;
}

static sb_picture decode_image(fixture *f, sb_image image) {
    sb_picture picture;
    const char *fault = sb_image_decode(f->arena, &image, &picture);
    if (fault)
        fail_msg("%s", fault);
    return picture;
}

static sb_picture decode(fixture *f, sb_bytes data) {
    return decode_image(f, (sb_image){.data = data});
}

// A letter a texel, in lower case if it is transparent, with a slash between rows.
static const char *spell(fixture *f, sb_picture picture) {
    sb_writer out = {.arena = f->arena};
    for (size_t i = 0; i < sb_picture_area(&picture); i++) {
        uint8_t letter = '?';
        for (size_t c = 0; c < SB_COUNT(colors); c++)
            if (memcmp(&picture.texels[i], &colors[c], 3) == 0)
                letter = (uint8_t)(color_letters[c] | (picture.texels[i].a ? 0 : 0x20));
        if (i && i % picture.width == 0)
            sb_put_u8(&out, '/');
        sb_put_u8(&out, letter);
    }
    return sb_writer_text(&out);
}

#define assert_texels(f, data, expected) assert_string_equal(spell(f, decode(f, data)), expected)

static const char *fault_of(sb_bytes data) {
    sb_image_info info;
    const char *fault = sb_image_inspect(data, &info);
    return fault ? fault : "";
}

// ---- Files made to order

typedef struct bmp_plan {
    int32_t width, height;
    uint16_t depth;
    uint32_t compression, declared_colors;
    sb_bytes tables, texels;
} bmp_plan;

#define RED_GREEN_BLUE BYTES(0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 0)

static sb_bytes bmp(fixture *f, bmp_plan plan) {
    uint32_t fields[] = {0,
                         0,
                         54 + plan.tables.count,
                         40,
                         (uint32_t)plan.width,
                         (uint32_t)plan.height,
                         (uint32_t)plan.depth << 16 | 1,
                         plan.compression,
                         0,
                         0,
                         0,
                         plan.declared_colors,
                         0};
    sb_writer out = {.arena = f->arena};
    sb_put_text(&out, "BM");
    sb_put(&out, fields, sizeof fields);
    sb_put(&out, plan.tables.at, plan.tables.count);
    sb_put(&out, plan.texels.at, plan.texels.count);
    return out.bytes;
}

static sb_bytes tga(fixture *f, uint8_t type, uint16_t width, uint16_t height, uint8_t depth, uint8_t flags,
                    sb_bytes texels) {
    sb_writer out = {.arena = f->arena};
    sb_put(&out, (uint8_t[12]){[2] = type}, 12);
    sb_put(&out, (uint16_t[]){width, height}, 4);
    sb_put(&out, (uint8_t[]){depth, flags}, 2);
    sb_put(&out, texels.at, texels.count);
    return out.bytes;
}

static sb_bytes dds(fixture *f, const char *four_cc, uint32_t width, uint32_t height, uint32_t levels, sb_bytes rest) {
    uint32_t fields[32] = {[1] = 124, [3] = height, width, [7] = levels, [19] = 32, 4};
    memcpy(&fields[0], (char[]){'D', 'D', 'S', ' '}, 4);
    memcpy(&fields[21], four_cc, 4);
    sb_writer out = {.arena = f->arena};
    sb_put(&out, fields, sizeof fields);
    sb_put(&out, rest.at, rest.count);
    return out.bytes;
}

// `channels` says which of a texel's bytes are random; with one, the picture is grey.
static sb_picture noise(fixture *f, uint32_t width, uint32_t height, uint32_t channels, uint8_t mask) {
    sb_picture picture = {width, height, SB_NEW(f->arena, sb_rgba, (size_t)width * height)};
    uint64_t seed = channels;
    for (size_t i = 0; i < sb_picture_area(&picture); i++) {
        uint8_t v[4];
        for (size_t c = 0; c < 4; c++)
            v[c] = (uint8_t)sb_random_next(&seed) & mask;
        picture.texels[i] = (sb_rgba){v[0], v[channels > 2], v[channels > 2 ? 2 : 0], channels % 2 ? 255 : v[3]};
    }
    return picture;
}

// ---- Sound files

static void every_sample_is_the_same_picture(void **state) {
    fixture *f = *state;
    sb_names names = sample_names(f);
    for (uint32_t n = 0; n < names.count; n++) {
        const char *name = names.at[n];
        sb_picture picture = decode(f, sample(f, name));
        assert_true(picture.width == 13 && picture.height == 9 && !picture.incomplete);
        int tolerance = strstr(name, ".jpg") ? 4 : 0;
        for (uint32_t i = 0; i < 13 * 9; i++) {
            uint32_t index = (i % 13 / 4 + i / 13 / 4) % 4;
            sb_rgba is = picture.texels[i], was = colors[index];
            bool clear = index == 2 && strstr(name, "clear");
            int error = abs(is.r - was.r) + abs(is.g - was.g) + abs(is.b - was.b);
            if (clear ? is.a != 0 : is.a != 255 || error > tolerance)
                fail_msg("texel %u of %s is %d, %d, %d, %d", i, name, is.r, is.g, is.b, is.a);
        }
    }
}

static void the_header_tells_the_kind(void **state) {
    static const struct {
        const char *name;
        sb_image_kind kind;
        bool alpha;
    } rows[] = {
        {"rgb.png", SB_IMAGE_PNG},        {"rgb-trns-clear.png", SB_IMAGE_PNG, true},
        {"plain.gif", SB_IMAGE_GIF},      {"index-clear.gif", SB_IMAGE_GIF, true},
        {"565.bmp", SB_IMAGE_BMP},        {"32-bit-clear.bmp", SB_IMAGE_BMP, true},
        {"24-bit.tga", SB_IMAGE_TGA},     {"runs-top-down-clear.tga", SB_IMAGE_TGA, true},
        {"lossless.webp", SB_IMAGE_WEBP}, {"lossless-clear.webp", SB_IMAGE_WEBP, true},
        {"baseline.jpg", SB_IMAGE_JPEG},  {"dxt1.dds", SB_IMAGE_DDS, true},
    };
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_image_info info;
        assert_null(sb_image_inspect(sample(*state, rows[i].name), &info));
        assert_int_equal(info.kind, rows[i].kind);
        assert_int_equal(info.may_have_alpha, rows[i].alpha);
    }
    assert_contains(fault_of((sb_bytes){0}), "empty");
    assert_contains(fault_of(sb_bytes_of("../textures/the real file.png\n", 30)), "not a PNG");
}

static void bmp_rows_run_up_unless_the_height_is_negative(void **state) {
    bmp_plan plan = {3, 2, 1, .tables = RED_GREEN_BLUE, .texels = BYTES(0x80, 0, 0, 0, 0x20, 0, 0, 0)};
    assert_texels(*state, bmp(*state, plan), "RRG/GRR");
    plan.height = -2;
    assert_texels(*state, bmp(*state, plan), "GRR/RRG");
}

static void bmp_palette_ends_where_the_texels_start(void **state) {
    bmp_plan plan = {4, 1, 8, .tables = RED_GREEN_BLUE, .texels = BYTES(2, 1, 0, 3)};
    assert_texels(*state, bmp(*state, plan), "BGRK");
    plan.declared_colors = 200;
    assert_texels(*state, bmp(*state, plan), "BGRK");
}

static void bmp_runs_of_four_bits(void **state) {
    // A run of two colours that overshoots; three literal texels, padded; a jump; the end.
    bmp_plan plan = {4, -3, 4, 2, .tables = RED_GREEN_BLUE};
    plan.texels = BYTES(9, 0x12, 0, 0, 0, 3, 0x21, 0x20, 0, 2, 0, 1, 1, 0x10, 0, 1);
    assert_texels(*state, bmp(*state, plan), "GBGB/BGBR/RRRG");
}

static void bmp_has_alpha_only_by_a_mask_that_is_used(void **state) {
    assert_texels(*state, bmp(*state, (bmp_plan){2, 1, 16, .texels = BYTES(0, 0x7c, 0x1f, 0x80)}), "RB");
    bmp_plan plan = {2, 1, 32, .texels = BYTES(255, 0, 0, 0, 0, 255, 0, 255)};
    assert_texels(*state, bmp(*state, plan), "BG");
    plan.compression = 6;
    plan.tables = BYTES(255, 0, 0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 0, 0, 255);
    assert_texels(*state, bmp(*state, plan), "rG");
    plan.texels = BYTES(255, 0, 0, 0, 0, 255, 0, 0);
    assert_texels(*state, bmp(*state, plan), "RG");
}

static void tga_starts_at_any_corner(void **state) {
    sb_bytes texels = BYTES(0, 0x7c, 0xe0, 3, 0x1f, 0, 0xff, 0x7f);
    assert_texels(*state, tga(*state, 2, 2, 2, 16, 0x00, texels), "BW/RG");
    assert_texels(*state, tga(*state, 2, 2, 2, 16, 0x20, texels), "RG/BW");
    assert_texels(*state, tga(*state, 2, 2, 2, 16, 0x30, texels), "GR/WB");
}

static void tga_runs_cross_rows(void **state) {
    assert_texels(*state, tga(*state, 11, 2, 3, 8, 0x20, BYTES(0x82, 255, 1, 0, 255, 0xff, 0)), "WW/WK/WK");
}

static void dds_block_formats(void **state) {
    fixture *f = *state;
    // Blue before red is the mode with a transparent colour, but only in DXT1.
    assert_texels(f, dds(f, "DXT1", 3, 1, 0, BYTES(0x1f, 0, 0, 0xf8, 0x34, 0, 0, 0)), "BRk");
    sb_picture dxt3 =
        decode(f, dds(f, "DXT3", 3, 1, 0, BYTES(0x0f, 8, 0, 0, 0, 0, 0, 0, 0x1f, 0, 0, 0xf8, 0x34, 0, 0, 0)));
    assert_memory_equal(dxt3.texels, ((sb_rgba[]){{0, 0, 255, 255}, {255, 0, 0, 0}, {170, 0, 85, 136}}), 12);
    sb_picture dxt5 = decode(f, dds(f, "DXT5", 3, 1, 0, BYTES(10, 60, 0xf2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)));
    assert_memory_equal(dxt5.texels, ((sb_rgba[]){{.a = 20}, {.a = 0}, {.a = 255}}), 12);
    assert_contains(fault_of(dds(f, "ATI2", 4, 4, 0, BYTES(0))), "not DXT1");
}

static void dds_with_the_newer_header(void **state) {
    assert_texels(*state, dds(*state, "DX10", 1, 1, 0, BYTES(28, [20] = 255, 0, 0, 255)), "R");
    assert_texels(*state, dds(*state, "DX10", 1, 1, 0, BYTES(87, [20] = 255, 0, 0, 255)), "B");
    assert_texels(*state, dds(*state, "DX10", 1, 1, 0, BYTES(71, [20] = 0xe0, 7, [27] = 0)), "G");
}

static void blocks_are_the_levels_that_a_file_has(void **state) {
    sb_image image = {.data = dds(*state, "DXT1", 9, 4, 99, BYTES([24 + 8 + 8 + 7] = 0))};
    sb_blocks blocks;
    assert_true(sb_image_blocks(&image, &blocks));
    assert_int_equal(blocks.level_count, 4);
    assert_true(blocks.levels[1].width == 4 && blocks.levels[1].height == 2 && blocks.levels[3].height == 1);
    assert_ptr_equal(blocks.levels[1].bytes.at, image.data.at + 128 + 24);
    image.data.count--;
    assert_true(sb_image_blocks(&image, &blocks) && blocks.level_count == 3);
    assert_false(sb_image_blocks(&(sb_image){.data = image.data, .keyed = true}, &blocks));
    assert_false(sb_image_blocks(&(sb_image){.data = image.data, .upside_down = true}, &blocks));
    assert_false(sb_image_blocks(&(sb_image){.data = sample(*state, "32-bit-clear.dds")}, &blocks));
}

static void blocks_have_the_alpha_of_their_texels(void **state) {
    fixture *f = *state;
    sb_bytes third_is_clear = BYTES(0, 0, 0, 0, 0x30, 0, 0, 0);
    const struct {
        sb_bytes data;
        sb_alpha_mode mode;
    } rows[] = {
        {dds(f, "DXT1", 2, 1, 0, third_is_clear), SB_ALPHA_OPAQUE},
        {dds(f, "DXT1", 3, 1, 0, third_is_clear), SB_ALPHA_MASK},
        {dds(f, "DXT3", 2, 1, 0, BYTES(0x80, [15] = 0)), SB_ALPHA_BLEND},
        {sample(f, "dxt5-clear.dds"), SB_ALPHA_MASK},
    };
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_blocks blocks;
        sb_picture picture = decode(f, rows[i].data);
        assert_true(sb_image_blocks(&(sb_image){.data = rows[i].data}, &blocks));
        assert_int_equal(sb_blocks_alpha(&blocks), rows[i].mode);
        assert_int_equal(sb_picture_alpha(&picture), rows[i].mode);
    }
}

// ---- Keys and alpha

static void a_key_is_exact_without_a_palette_and_nearest_with_one(void **state) {
    static const struct {
        const char *name;
        uint8_t blue, alpha;
    } rows[] = {{"rgb.png", 255, 0},   {"rgb.png", 250, 255}, {"24-bit.bmp", 250, 255},    {"indexed.png", 250, 0},
                {"4-bit.bmp", 250, 0}, {"plain.gif", 250, 0}, {"indexed-runs.tga", 250, 0}};
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_image image = {.data = sample(*state, rows[i].name), .keyed = true, .key = {.b = rows[i].blue}};
        sb_picture picture = decode_image(*state, image);
        assert_int_equal(picture.texels[8].a, rows[i].alpha);
        assert_int_equal(picture.texels[7].a, 255);
    }
}

static void keyed_texels_take_their_neighbours_colour(void **state) {
    bmp_plan plan = {8, 1, 4, .tables = RED_GREEN_BLUE, .texels = BYTES(0x02, 0x22, 0x21, 0x22)};
    sb_image image = {.data = bmp(*state, plan), .keyed = true, .key = colors[2]};
    assert_string_equal(spell(*state, decode_image(*state, image)), "RrrggGgg");
}

static void bleeding_reaches_corners_and_ends_in_the_mean(void **state) {
    fixture *f = *state;
    sb_picture picture = {16, 2, SB_NEW(f->arena, sb_rgba, 32)};
    picture.texels[0] = colors[0];
    picture.texels[15] = colors[1];
    sb_picture_bleed(f->arena, &picture);
    assert_string_equal(spell(f, picture), "Rrrrr??????ggggG/rrrrr??????ggggg");
    assert_memory_equal(&picture.texels[8], (&(sb_rgba){128, 128, 0, 0}), 4);
}

static void an_upside_down_image_is_turned(void **state) {
    sb_image image = {.data = tga(*state, 3, 1, 3, 8, 0x20, BYTES(255, 0, 0)), .upside_down = true};
    assert_string_equal(spell(*state, decode_image(*state, image)), "K/K/W");
}

static void a_material_settles_its_alpha(void **state) {
    (void)state;
    assert_int_equal(sb_material_alpha(&(sb_material){.color[3] = 1}, SB_ALPHA_MASK), SB_ALPHA_MASK);
    assert_int_equal(sb_material_alpha(&(sb_material){.color[3] = 0.5F}, SB_ALPHA_MASK), SB_ALPHA_BLEND);
    assert_int_equal(sb_material_alpha(&(sb_material){.color[3] = 1, .glow_half_distance_m = 9}, SB_ALPHA_OPAQUE),
                     SB_ALPHA_BLEND);
    assert_int_equal(sb_material_alpha(&(sb_material){.alpha_mode = SB_ALPHA_ADD}, SB_ALPHA_MASK), SB_ALPHA_ADD);
}

// ---- Writing PNG

static void png_keeps_every_texel_in_the_fewest_channels(void **state) {
    fixture *f = *state;
    static const struct {
        uint32_t channels;
        uint8_t mask, color_type;
    } rows[] = {{1, 0xff, 0}, {2, 0xff, 6}, {3, 0xff, 2}, {4, 0xff, 6}, {3, 0xc0, 3}, {4, 0xc0, 3}};
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_picture picture = noise(f, 67, 61, rows[i].channels, rows[i].mask);
        sb_bytes file = sb_png_encode(f->arena, &picture);
        assert_int_equal(file.at[25], rows[i].color_type);
        assert_memory_equal(decode(f, file).texels, picture.texels, sb_picture_area(&picture) * sizeof(sb_rgba));
    }
}

// ---- Damage

static void png_checksums_are_forgiven(void **state) {
    sb_bytes file = sample(*state, "rgb.png");
    const char *sound = spell(*state, decode(*state, file));
    file.at[29] ^= 1;              // the header's CRC
    file.at[file.count - 13] ^= 1; // the texels' CRC
    file.at[file.count - 17] ^= 1; // their Adler-32
    assert_texels(*state, file, sound);
    assert_false(sb_image_is_intact(file));
}

static void only_a_whole_png_or_jpeg_is_intact(void **state) {
    static const char *const names[] = {"indexed.png", "baseline.jpg", "progressive.jpg"};
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        sb_bytes file = sample(*state, names[i]);
        assert_true(sb_image_is_intact(file));
        while (file.count--)
            assert_false(sb_image_is_intact(file));
    }
    assert_false(sb_image_is_intact(sample(*state, "plain.gif")));
}

static void a_cut_file_keeps_the_rows_that_it_has(void **state) {
    fixture *f = *state;
    sb_picture whole = noise(f, 32, 32, 3, 0xff);
    sb_bytes file = sb_png_encode(f->arena, &whole);
    file.count /= 2;
    sb_picture half = decode(f, file);
    assert_true(half.incomplete);
    assert_memory_equal(half.texels, whole.texels, sizeof(sb_rgba) * 32 * 14);
    assert_memory_equal(&half.texels[32 * 32 - 1], &colors[4], 4);
    assert_texels(f, bmp(f, (bmp_plan){1, 3, 24, .texels = BYTES(0, 0, 255, 0, 0, 255, 0)}), "K/G/R");
}

static void a_huge_size_is_refused_from_the_header(void **state) {
    fixture *f = *state;
    assert_contains(fault_of(bmp(f, (bmp_plan){16385, 1, 24, .texels = BYTES(0)})), "SB_LIMIT_IMAGE_SIDE");
    assert_contains(fault_of(bmp(f, (bmp_plan){1, INT32_MIN, 24, .texels = BYTES(0)})), "SB_LIMIT_IMAGE_SIDE");
    sb_bytes png = sample(f, "rgb.png"), gif = sample(f, "plain.gif");
    png.at[18] = png.at[22] = gif.at[7] = gif.at[9] = 0x3f;
    sb_bytes bombs[] = {png, gif, bmp(f, (bmp_plan){16000, 16000, 8, 1, .texels = BYTES(0, 1)}),
                        tga(f, 11, 16000, 16000, 8, 0, BYTES(0xff, 0)), dds(f, "DXT1", 16000, 16000, 0, BYTES(0))};
    for (size_t i = 0; i < SB_COUNT(bombs); i++)
        assert_contains(fault_of(bombs[i]), "far more texels");
}

// The outcome is a reason, or the picture that the header promised.
static void try_damaged(fixture *f, sb_bytes file, size_t size, size_t changed, uint8_t value) {
    sb_arena *arena = sb_arena_child(f->arena);
    sb_image image = {.data = sb_bytes_of(sb_clone(arena, file.at, size, 1), size), .keyed = changed % 2};
    if (changed < size)
        image.data.at[changed] = value;
    sb_image_info info;
    sb_picture picture;
    sb_blocks blocks;
    bool accepted = !sb_image_inspect(image.data, &info);
    bool slow = accepted && info.width * info.height > 100000;
    if (!slow && !sb_image_decode(arena, &image, &picture)) {
        assert_true(accepted && picture.width == info.width && picture.height == info.height);
        if (sb_image_blocks(&image, &blocks))
            assert_int_equal(sb_blocks_alpha(&blocks), sb_picture_alpha(&picture));
    }
    sb_arena_free(arena);
}

static void every_cut_and_changed_byte_is_survived(void **state) {
    fixture *f = *state;
    sb_names names = sample_names(f);
    uint64_t seed = 1;
    for (uint32_t n = 0; n < names.count; n++) {
        sb_bytes file = sample(f, names.at[n]);
        for (size_t at = 0; at < file.count; at++) {
            try_damaged(f, file, at, at, 0);
            uint8_t values[] = {0, 255, (uint8_t)(file.at[at] + 1), (uint8_t)sb_random_next(&seed)};
            for (size_t i = 0; i < SB_COUNT(values); i++)
                try_damaged(f, file, file.count, at, values[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_sample_is_the_same_picture),
        TEST(the_header_tells_the_kind),
        TEST(bmp_rows_run_up_unless_the_height_is_negative),
        TEST(bmp_palette_ends_where_the_texels_start),
        TEST(bmp_runs_of_four_bits),
        TEST(bmp_has_alpha_only_by_a_mask_that_is_used),
        TEST(tga_starts_at_any_corner),
        TEST(tga_runs_cross_rows),
        TEST(dds_block_formats),
        TEST(dds_with_the_newer_header),
        TEST(blocks_are_the_levels_that_a_file_has),
        TEST(blocks_have_the_alpha_of_their_texels),
        TEST(a_key_is_exact_without_a_palette_and_nearest_with_one),
        TEST(keyed_texels_take_their_neighbours_colour),
        TEST(bleeding_reaches_corners_and_ends_in_the_mean),
        TEST(an_upside_down_image_is_turned),
        TEST(a_material_settles_its_alpha),
        TEST(png_keeps_every_texel_in_the_fewest_channels),
        TEST(png_checksums_are_forgiven),
        TEST(only_a_whole_png_or_jpeg_is_intact),
        TEST(a_cut_file_keeps_the_rows_that_it_has),
        TEST(a_huge_size_is_refused_from_the_header),
        TEST(every_cut_and_changed_byte_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
