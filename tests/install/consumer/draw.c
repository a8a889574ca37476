// draw < PACK.sbpk: a renderer made of the runtime and the media library alone. It casts a ray along -Z for each pixel,
// over the whole of the first asset, sees through clear texels, and prints the colours.
#include <simbake/media.h>

#include <stdio.h>
#include <stdlib.h>

#define SIDE 2

static sb_rgba texel_at(const sb_model *model, const sb_hit *hit) {
    const sb_material *material = sb_model_material(model, hit->material);
    const sb_image *image = sb_model_image(model, material->image);
    sb_texels *texels = image ? sb_texels_decode(image, NULL) : NULL;
    sb_rgba texel = {255, 255, 255, 255};
    if (texels) {
        uint32_t x = (uint32_t)(hit->uv[0] * (float)image->width), y = (uint32_t)(hit->uv[1] * (float)image->height);
        texel = texels->at[y % texels->height * texels->width + x % texels->width];
    }
    sb_texels_free(texels);
    if (sb_model_alpha(model, material, NULL) == SB_ALPHA_OPAQUE)
        texel.a = 255;
    return texel;
}

static sb_rgba cast(sb_instance *instance, sb_vec3 from) {
    sb_rgba seen = {0};
    for (sb_hit hit = {0}; !seen.a && sb_instance_pick(instance, from, (sb_vec3){0, 0, -1}, hit.distance_m, &hit);)
        seen = texel_at(sb_instance_model(instance), &hit);
    return seen;
}

int main(void) {
    static char bytes[1 << 20];
    sb_package *package = sb_package_open(bytes, fread(bytes, 1, sizeof bytes, stdin), "standard input", NULL);
    sb_model *model = package ? sb_model_load(package, 0, NULL) : NULL;
    void *memory = model ? malloc(sb_instance_size(model)) : NULL;
    if (!memory)
        return EXIT_FAILURE;
    sb_instance *instance = sb_instance_init(memory, model, 1);
    sb_instance_step(instance, 0);

    sb_box box = sb_instance_bounds(instance, SB_NONE);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            sb_vec3 from = {box.min.x + (box.max.x - box.min.x) * (x + 0.5) / SIDE,
                            box.max.y - (box.max.y - box.min.y) * (y + 0.5) / SIDE, box.max.z + 1};
            sb_rgba seen = cast(instance, from);
            printf("%02x%02x%02x\n", seen.r, seen.g, seen.b);
        }
    }
    free(memory);
    sb_model_free(model);
    sb_package_close(package);
    return EXIT_SUCCESS;
}
