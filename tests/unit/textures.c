// The texture profiles, and the encoders beneath them.
#include "support/support.h"

#include "bake/textures.h"
#include "base/hash.h"
#include "image/encode.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 133, HEIGHT = 68 };

static const sb_rgba blue = {0, 0, 255, 255};

typedef sb_rgba painter(uint32_t x, uint32_t y, uint32_t random);

static sb_rgba photograph(uint32_t x, uint32_t y, uint32_t random) {
    uint32_t grain = random % 8;
    return (sb_rgba){(uint8_t)(100 + x + grain), (uint8_t)(40 + 2 * y + grain), (uint8_t)(20 + grain), 255};
}

static sb_rgba fence(uint32_t x, uint32_t y, uint32_t random) {
    return (x + y) % 23 < 3 || x % 31 == 0 ? photograph(x, y, random) : blue;
}

static sb_rgba smoke(uint32_t x, uint32_t y, uint32_t random) {
    sb_rgba texel = photograph(x, y, random);
    texel.a = (uint8_t)SB_MIN(x < 20 ? 0 : (x - 20) * 3, 255);
    return texel;
}

static sb_rgba confetti(uint32_t x, uint32_t y, uint32_t random) {
    return (sb_rgba){(uint8_t)random, (uint8_t)(random >> 8), (uint8_t)(random >> 16), x > y ? 255 : 0};
}

static sb_rgba chequers(uint32_t x, uint32_t y, uint32_t random) {
    (void)random;
    return (x + y) % 2 ? blue : (sb_rgba){255, 0, 0, 255};
}

static sb_picture paint(fixture *f, painter *texel_at) {
    sb_picture picture = {WIDTH, HEIGHT, SB_NEW(f->arena, sb_rgba, (size_t)WIDTH * HEIGHT)};
    uint64_t seed = 7;
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        picture.texels[i] = texel_at(i % WIDTH, i / WIDTH, (uint32_t)sb_random_next(&seed));
    return picture;
}

static sb_image image_of(fixture *f, painter *texel_at) {
    sb_picture picture = paint(f, texel_at);
    return (sb_image){"picture.png", sb_png_encode(f->arena, &picture), texel_at == fence, blue};
}

static sb_picture decode(fixture *f, sb_image image) {
    sb_picture picture;
    assert_null(sb_image_decode(f->arena, &image, &picture));
    return picture;
}

static sb_image bake_for(fixture *f, sb_image image, sb_textures profile, sb_alpha_mode mode) {
    sb_material material = {.night_image = SB_NONE, .alpha_mode = mode};
    sb_scene scene = {.arena = f->arena, .images = {&image, 1}, .materials = {&material, 1}};
    sb_bake_textures(&scene, &(sb_bake_plan){.textures = profile}, f->diags);
    return image;
}

static sb_image bake(fixture *f, sb_image image, sb_textures profile) {
    return bake_for(f, image, profile, SB_ALPHA_AUTO);
}

// Over the texels of `was` that have at least this alpha.
static double psnr(sb_picture was, sb_picture is, uint8_t least_alpha) {
    assert_true(was.width == is.width && was.height == is.height);
    double error = 0, count = 0;
    for (size_t i = 0; i < sb_picture_area(&was); i++) {
        sb_rgba a = was.texels[i], b = is.texels[i];
        if (a.a >= least_alpha) {
            error += pow(a.r - b.r, 2) + pow(a.g - b.g, 2) + pow(a.b - b.b, 2);
            count += 3;
        }
    }
    return 10 * log10(255 * 255 * count / fmax(error, 1e-9));
}

static int worst_alpha_error(sb_picture was, sb_picture is) {
    int worst = 0;
    for (size_t i = 0; i < sb_picture_area(&was); i++)
        worst = SB_MAX(worst, abs(was.texels[i].a - is.texels[i].a));
    return worst;
}

static painter *const painters[] = {photograph, fence, smoke, confetti, chequers};

static void keep_changes_nothing(void **state) {
    sb_image source = image_of(*state, photograph);
    assert_ptr_equal(bake(*state, source, SB_TEXTURES_KEEP).data.at, source.data.at);
}

static void lossless_is_exact_and_never_larger(void **state) {
    for (size_t i = 0; i < SB_COUNT(painters); i++) {
        sb_image source = image_of(*state, painters[i]);
        source.upside_down = i % 2;
        sb_image baked = bake(*state, source, SB_TEXTURES_LOSSLESS);
        assert_true(baked.data.count < source.data.count + (painters[i] == confetti));
        assert_memory_equal(decode(*state, baked).texels, decode(*state, source).texels,
                            sizeof(sb_rgba) * WIDTH * HEIGHT);
    }
}

static void lossless_remembers_what_a_palette_made_of_the_key(void **state) {
    sb_image source = image_of(*state, chequers);
    source.keyed = true;
    source.key.b = 240;
    sb_image baked = bake(*state, source, SB_TEXTURES_LOSSLESS);
    assert_ptr_not_equal(baked.data.at, source.data.at);
    assert_int_equal(decode(*state, baked).texels[1].a, 0);
}

static void small_holds_36_db_and_exact_alpha(void **state) {
    for (size_t i = 0; i < SB_COUNT(painters); i++) {
        sb_image source = image_of(*state, painters[i]);
        source.upside_down = i % 2;
        sb_image baked = bake(*state, source, SB_TEXTURES_SMALL);
        assert_true(baked.data.count < source.data.count * 2 / 3);
        assert_true(psnr(decode(*state, source), decode(*state, baked), 1) >= 36);
        assert_int_equal(worst_alpha_error(decode(*state, source), decode(*state, baked)), 0);
    }
}

static void small_keeps_hidden_colour_for_a_material_that_shows_it(void **state) {
    sb_image source = image_of(*state, confetti), baked = bake_for(*state, source, SB_TEXTURES_SMALL, SB_ALPHA_OPAQUE);
    assert_true(psnr(decode(*state, source), decode(*state, baked), 0) >= 36);
}

static void lossy_profiles_leave_no_trace_of_the_key(void **state) {
    sb_image source = image_of(*state, fence);
    for (sb_textures profile = SB_TEXTURES_SMALL; profile <= SB_TEXTURES_GPU; profile++) {
        sb_picture picture = decode(*state, bake(*state, source, profile));
        assert_int_equal(worst_alpha_error(decode(*state, source), picture), 0);
        for (size_t i = 0; i < sb_picture_area(&picture); i++)
            assert_true(picture.texels[i].b < picture.texels[i].r); // as in the fence, and unlike the key
    }
}

static void lossy_profiles_leave_glows_exact(void **state) {
    sb_image source = image_of(*state, photograph);
    for (sb_textures profile = SB_TEXTURES_SMALL; profile <= SB_TEXTURES_GPU; profile++)
        assert_memory_equal(decode(*state, bake_for(*state, source, profile, SB_ALPHA_ADD)).texels,
                            decode(*state, source).texels, sizeof(sb_rgba) * WIDTH * HEIGHT);
}

static void gpu_gives_blocks_with_every_mipmap(void **state) {
    static const struct {
        painter *texel_at;
        sb_block_format format;
        sb_alpha_mode alpha;
    } rows[] = {{photograph, SB_BLOCKS_BC1, SB_ALPHA_OPAQUE},
                {chequers, SB_BLOCKS_BC1, SB_ALPHA_OPAQUE},
                {fence, SB_BLOCKS_BC3, SB_ALPHA_MASK},
                {smoke, SB_BLOCKS_BC3, SB_ALPHA_BLEND}};
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_image source = image_of(*state, rows[i].texel_at), baked = bake(*state, source, SB_TEXTURES_GPU);
        sb_blocks blocks;
        assert_true(sb_image_blocks(&baked, &blocks));
        assert_int_equal(blocks.format, rows[i].format);
        assert_int_equal(blocks.level_count, 8);
        assert_int_equal(sb_blocks_alpha(&blocks), rows[i].alpha);
        assert_true(psnr(decode(*state, source), decode(*state, baked), 1) >= 36);
        assert_true(worst_alpha_error(decode(*state, source), decode(*state, baked)) <= 1);
    }
}

static void gpu_does_not_compress_blocks_twice(void **state) {
    sb_image once = bake(*state, image_of(*state, photograph), SB_TEXTURES_GPU);
    assert_ptr_equal(bake(*state, once, SB_TEXTURES_GPU).data.at, once.data.at);

    sb_image first_level = once;
    first_level.data.count = (uint32_t)(128 + sb_block_level_size(SB_BLOCKS_BC1, WIDTH, HEIGHT));
    sb_image twice = bake(*state, first_level, SB_TEXTURES_GPU);
    assert_int_equal(twice.data.count, once.data.count);
    assert_memory_equal(twice.data.at, once.data.at, first_level.data.count);
}

static void gpu_turns_blocks_over_without_loss(void **state) {
    for (size_t i = 0; i < SB_COUNT(painters); i++) {
        sb_image source = bake(*state, image_of(*state, painters[i]), SB_TEXTURES_GPU);
        source.upside_down = true;
        sb_image baked = bake(*state, source, SB_TEXTURES_GPU);
        assert_false(baked.upside_down);
        assert_memory_equal(decode(*state, baked).texels, decode(*state, source).texels,
                            sizeof(sb_rgba) * WIDTH * HEIGHT);
    }
}

static void a_mipmap_of_an_odd_side_misses_no_texel(void **state) {
    fixture *f = *state;
    sb_rgba texels[] = {{.r = 100}, {0}, {.g = 100}, {0}, {.a = 100}};
    sb_picture half = sb_picture_halve(f->arena, &(sb_picture){5, 1, texels});
    assert_true(half.width == 2 && half.height == 1);
    assert_memory_equal(half.texels, ((sb_rgba[]){{40, 20, 0, 0}, {0, 20, 0, 40}}), 8);
}

static void a_mipmap_of_even_sides_rounds_each_channel_alone(void **state) {
    fixture *f = *state;
    sb_rgba texels[] = {{255, 0, 1, 255}, {255, 0, 1, 0}, {255, 1, 0, 255}, {255, 0, 0, 0}};
    sb_picture half = sb_picture_halve(f->arena, &(sb_picture){2, 2, texels});
    assert_memory_equal(half.texels, (&(sb_rgba){255, 0, 1, 128}), 4);
}

static void threads_do_not_change_the_bytes(void **state) {
    fixture *f = *state;
    for (sb_textures profile = SB_TEXTURES_LOSSLESS; profile <= SB_TEXTURES_GPU; profile++) {
        sb_image images[2][SB_COUNT(painters)];
        for (uint32_t run = 0; run < 2; run++) {
            for (size_t i = 0; i < SB_COUNT(painters); i++)
                images[run][i] = image_of(f, painters[i]);
            sb_scene scene = {.arena = f->arena, .images = {images[run], SB_COUNT(painters)}};
            sb_bake_textures(&scene, &(sb_bake_plan){.textures = profile, .threads = 1 + 3 * run}, f->diags);
        }
        for (size_t i = 0; i < SB_COUNT(painters); i++) {
            assert_int_equal(images[0][i].data.count, images[1][i].data.count);
            assert_memory_equal(images[0][i].data.at, images[1][i].data.at, images[0][i].data.count);
        }
    }
    assert_quiet(f);
}

static void an_unreadable_image_is_kept_and_reported(void **state) {
    sb_image source = {"broken.bmp", sb_bytes_of("BM", 2)};
    assert_ptr_equal(bake(*state, source, SB_TEXTURES_SMALL).data.at, source.data.at);
    assert_reported(*state, "cannot re-encode 'broken.bmp', which is packed as it is");
}

static void a_cut_image_is_reported(void **state) {
    sb_image source = image_of(*state, photograph);
    source.data.count /= 2;
    assert_false(decode(*state, bake(*state, source, SB_TEXTURES_GPU)).incomplete);
    assert_reported(*state, "'picture.png' is cut short or damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(keep_changes_nothing),
        TEST(lossless_is_exact_and_never_larger),
        TEST(lossless_remembers_what_a_palette_made_of_the_key),
        TEST(small_holds_36_db_and_exact_alpha),
        TEST(small_keeps_hidden_colour_for_a_material_that_shows_it),
        TEST(lossy_profiles_leave_no_trace_of_the_key),
        TEST(lossy_profiles_leave_glows_exact),
        TEST(gpu_gives_blocks_with_every_mipmap),
        TEST(gpu_does_not_compress_blocks_twice),
        TEST(gpu_turns_blocks_over_without_loss),
        TEST(a_mipmap_of_an_odd_side_misses_no_texel),
        TEST(a_mipmap_of_even_sides_rounds_each_channel_alone),
        TEST(threads_do_not_change_the_bytes),
        TEST(an_unreadable_image_is_kept_and_reported),
        TEST(a_cut_image_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
