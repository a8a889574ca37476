#include "formats/openbve/route/signals.h"

#include "base/number.h"
#include "base/path.h"
#include "builder/formula_build.h"
#include "formats/openbve/common/obj.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/variants.h"

#include <stdlib.h>

static int compare_aspects(const void *first, const void *second) {
    const sb_route_aspect *a = first, *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

// The state is the number of aspects that `section` exceeds, which a curve of steps counts.
static sb_formula state_formula(sb_builder *builder, const sb_route_aspect *aspects, uint32_t count) {
    sb_arena *arena = builder->arena;
    sb_signal section = {.name = "section", .control = SB_CONTROL_STEPS, .max = aspects[count - 1].number};
    sb_curve steps = {0};
    for (uint32_t i = 0; i < count; i++)
        SB_PUSH(arena, &steps.keys,
                (sb_key){.x = i ? aspects[i - 1].number + 0.5 : 0, .y = i, .interpolation = SB_STEP});
    uint32_t curve = SB_PUSH(arena, &builder->asset.curves, steps);
    return sb_formula_curve(arena, curve, sb_formula_signal(arena, sb_declare(builder, section)));
}

uint32_t sb_route_add_signal(const sb_route *route, const char *name, sb_route_aspect *aspects, uint32_t count) {
    qsort(aspects, count, sizeof *aspects, compare_aspects);
    sb_builder builder = sb_builder_begin(route->importer->scene, name);
    uint32_t head = sb_add_node(&builder, name, SB_NONE);
    sb_add_driver(&builder, head, SB_CHANNEL_STATE, (sb_vec3){0}, state_formula(&builder, aspects, count));
    SB_LAST(builder.asset.drivers).group =
        SB_PUSH(builder.arena, &builder.asset.groups, (sb_group){.state_count = count});
    for (uint32_t i = 0; i < count; i++) {
        const sb_route_aspect *aspect = &aspects[i];
        uint32_t node = sb_add_node(&builder, sb_sprintf(route->arena, "aspect%u", aspect->number), head);
        builder.asset.nodes.at[node].state = i;
        sb_route_override override = {.images = &aspect->image, .image_count = 1};
        sb_route_override glow = {.images = &aspect->glow_image, .image_count = 1, .glows = true};
        if (aspect->asset != SB_NONE)
            sb_route_copy_object(route, &builder, node, aspect->asset, aspect->image == SB_NONE ? NULL : &override);
        if (aspect->asset != SB_NONE && aspect->glow_image != SB_NONE)
            sb_route_copy_object(route, &builder, node, aspect->glow_asset, &glow);
    }
    return sb_builder_finish(&builder);
}

// ---- Textured signals

typedef SB_ARRAY(sb_route_aspect) aspect_list;

static sb_route_aspect *aspect_numbered(const sb_route *route, aspect_list *list, uint32_t number) {
    SB_EACH (sb_route_aspect, aspect, *list)
        if (aspect->number == number)
            return aspect;
    SB_PUSH(route->arena, list,
            (sb_route_aspect){.number = number, .asset = SB_NONE, .image = SB_NONE, .glow_image = SB_NONE});
    return &SB_LAST(*list);
}

// Whether `name` is an image called as `stem` is, and a number.
static bool is_numbered_image(const char *name, const char *stem, uint32_t *number) {
    sb_str digits = sb_str_skip(sb_path_stem(name), strlen(stem));
    int64_t value = 0;
    bool is = digits.size && sb_is_digit(digits.at[0]) && sb_str_starts_nocase(sb_str_of(name), stem) &&
              sb_integer_scan(digits, &value) == digits.size && value <= UINT16_MAX &&
              sb_has_extension(name, "bmp gif jpg jpeg png tif tiff dds tga");
    *number = (uint32_t)value;
    return is;
}

static void add_numbered_images(const sb_route *route, aspect_list *list, const char *path, bool glows,
                                sb_location where) {
    sb_importer *importer = route->importer;
    uint32_t asset = sb_bve_import_object(importer, path, where), number;
    if (asset != SB_NONE && !sb_route_is_static(route, asset))
        sb_warn(route->diags, SB_DIAG_BAD_VALUE, where, "'%s' is not a static object; it is left out",
                sb_path_name(path));
    const char *folder = sb_path_folder(route->arena, path), *stem = sb_str_copy(route->arena, sb_path_stem(path));
    sb_folder_entries names;
    if (asset == SB_NONE || !sb_route_is_static(route, asset) || sb_files_list(importer->files, folder, &names))
        return;
    for (uint32_t i = 0; i < names.count; i++) {
        const char *file = is_numbered_image(names.at[i].name, stem, &number)
                               ? sb_files_find(importer->files, folder, sb_str_of(names.at[i].name))
                               : NULL;
        uint32_t image = file ? sb_import_image(importer, file, (sb_image){.keyed = !glows}, where) : SB_NONE;
        if (image == SB_NONE)
            continue;
        sb_route_aspect *aspect = aspect_numbered(route, list, number);
        *(glows ? &aspect->glow_asset : &aspect->asset) = asset;
        *(glows ? &aspect->glow_image : &aspect->image) = image;
    }
}

uint32_t sb_route_textured_signal(const sb_route *route, const char *path, const char *glow, sb_location where) {
    aspect_list list = {0};
    const char *name = sb_bve_object_name(route->arena, path);
    add_numbered_images(route, &list, path, false, where);
    if (!list.count) {
        sb_warn(route->diags, SB_DIAG_MISSING_TEXTURE, where,
                "the signal '%s' has no image for any aspect, such as '%s0.png'; it is left out", name, name);
        return SB_NONE;
    }
    if (glow)
        add_numbered_images(route, &list, glow, true, where);
    return sb_route_add_signal(route, name, list.at, list.count);
}
