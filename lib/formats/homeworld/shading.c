#include "formats/homeworld/shading.h"

#include "base/path.h"
#include "base/unicode.h"
#include "image/combine.h"

// ---- Shaders

// A shader has the traits of the first row that its name begins with. A mod's own shader is taken for a hull's.
sb_hw_shader sb_hw_shader_named(const char *name) {
    static const struct {
        const char *prefix;
        sb_hw_shader traits;
    } rows[] = {
        {"matteAlpha", {.alpha_mode = SB_ALPHA_AUTO}},
        {"matteScissor", {.alpha_mode = SB_ALPHA_MASK}},
        {"innateSS", {.alpha_mode = SB_ALPHA_MASK, .invisible = true}}, // the shape by which a subsystem is picked
        {"matte", {.alpha_mode = SB_ALPHA_OPAQUE}},
        {"default", {.alpha_mode = SB_ALPHA_OPAQUE}},
        {"fx", {.alpha_mode = SB_ALPHA_OPAQUE}},
        {"asteroid", {.alpha_mode = SB_ALPHA_OPAQUE}},
        {"resource", {.alpha_mode = SB_ALPHA_OPAQUE}},
        {"ore", {.alpha_mode = SB_ALPHA_OPAQUE, .colored_glow = true}},
        {"salvage", {.alpha_mode = SB_ALPHA_OPAQUE, .colored_glow = true}},
        {"", {.alpha_mode = SB_ALPHA_OPAQUE, .painted = true}},
    };
    sb_str text = sb_str_of(name);
    size_t row = 0;
    while (!sb_str_starts_nocase(text, rows[row].prefix))
        row++;
    sb_hw_shader shader = rows[row].traits;
    shader.colored_glow |= sb_str_ends_nocase(text, "glow");
    shader.double_sided = sb_str_ends_nocase(text, "2s");
    return shader;
}

// ---- Maps

// Two images, and what is wanted of each.
typedef struct recipe {
    const char *suffix; // of the map's name, after that of the material
    // Overwrites `first` with the map. Both pictures are of one size. Returns false if the map would change nothing.
    bool (*combine)(const struct recipe *how, sb_picture *first, const sb_picture *second);
    sb_hw_mask first, second;
    const char *material_name; // of the first that wants it
    sb_location where;
    uint32_t image; // once made; SB_NONE if it would change nothing
} recipe;

// A slot of a material that waits for a map.
typedef struct order {
    uint32_t material, recipe;
    sb_slot slot;
} order;

struct sb_hw_maps {
    sb_map images;       // from the address of a surface's image, to one more than its number in the scene
    sb_map recipe_index; // from what a recipe is made of
    SB_ARRAY(recipe) recipes;
    SB_ARRAY(order) orders;
};

static uint8_t component_of(sb_rgba texel, sb_hw_component component) {
    const uint8_t components[] = {texel.r, texel.g, texel.b, texel.a, 255 - texel.a};
    return components[component];
}

static bool combine_opacity(const recipe *how, sb_picture *first, const sb_picture *second) {
    for (size_t i = 0; i < sb_picture_area(first); i++)
        first->texels[i].a = component_of(second->texels[i], how->second.component);
    return true;
}

static bool combine_glow(const recipe *how, sb_picture *first, const sb_picture *second) {
    enum { NOISE = 8 }; // block compression lets the other components bleed into green
    unsigned brightest = 0;
    for (size_t i = 0; i < sb_picture_area(first); i++) {
        sb_rgba *t = &first->texels[i];
        unsigned glow = component_of(second->texels[i], how->second.component);
        glow = glow > NOISE ? glow : 0;
        *t = (sb_rgba){(uint8_t)(t->r * glow / 255), (uint8_t)(t->g * glow / 255), (uint8_t)(t->b * glow / 255), 255};
        brightest = SB_MAX(brightest, glow);
    }
    return brightest > 0;
}

// Block compression leaves specks in a mask that is meant to be blank, so only a firm stroke counts as paint.
static bool combine_paint(const recipe *how, sb_picture *first, const sb_picture *second) {
    enum { FIRM = 224 };
    unsigned least = 255;
    for (size_t i = 0; i < sb_picture_area(first); i++) {
        sb_rgba *t = &first->texels[i];
        *t = (sb_rgba){component_of(*t, how->first.component), component_of(second->texels[i], how->second.component),
                       0, 255};
        least = SB_MIN(least, SB_MIN(t->r, t->g));
    }
    return least < FIRM;
}

// With no image, or one that cannot be decoded, the mask is 1 everywhere.
static sb_picture picture_of(sb_hw_ship *ship, sb_arena *arena, sb_hw_mask mask, sb_location where) {
    sb_picture picture;
    const char *problem = mask.image ? sb_image_decode(arena, mask.image, &picture) : NULL;
    if (problem)
        sb_warn_once(ship->importer->diags, SB_DIAG_BAD_IMAGE, where, "cannot use the image '%s': %s", mask.image->name,
                     problem);
    if (mask.image && !problem)
        return picture;
    return sb_picture_filled(arena, (sb_rgba){255, 255, 255, mask.component == SB_HW_INVERSE_ALPHA ? 0 : 255});
}

static uint32_t make_map(sb_hw_ship *ship, const recipe *how) {
    sb_arena *scratch = sb_arena_child(ship->arena);
    sb_picture first = picture_of(ship, scratch, how->first, how->where);
    bool is_one_image = how->first.image && how->first.image == how->second.image;
    sb_picture second = is_one_image ? first : picture_of(ship, scratch, how->second, how->where);
    sb_pictures_match(scratch, &first, &second);
    uint32_t image = SB_NONE;
    if (how->combine(how, &first, &second)) {
        const char *stem = sb_path_safe_name(scratch, sb_path_stem(how->material_name));
        sb_image made = {sb_sprintf(scratch, "%s_%s.png", stem, how->suffix), sb_png_encode(scratch, &first)};
        image = sb_import_embedded_image(ship->importer, made, how->where);
    }
    sb_arena_free(scratch);
    return image;
}

// Both images are stretched to the size of the map.
static uint64_t texels_of(const recipe *how) {
    sb_image_info first = {0}, second = {0};
    if (how->first.image && sb_image_inspect(how->first.image->data, &first))
        first = (sb_image_info){0};
    if (how->second.image && sb_image_inspect(how->second.image->data, &second))
        second = (sb_image_info){0};
    return (uint64_t)SB_MAX(first.width, second.width) * SB_MAX(first.height, second.height);
}

// ---- Materials

static void fill_slot(sb_scene *scene, uint32_t index, sb_slot slot, uint32_t image) {
    sb_material *material = &scene->materials.at[index];
    if (slot == SB_SLOT_BASE)
        material->image = image;
    if (slot == SB_SLOT_BASE || image == SB_NONE)
        return;
    SB_PUSH(scene->arena, &material->textures, (sb_texture){slot, image, .strength = 1});
    if (slot == SB_SLOT_EMISSIVE) {
        material->emission_adds = true;
        sb_vec3_store(material->emissive, (sb_vec3){1, 1, 1});
    }
}

static void use_image(sb_hw_ship *ship, const sb_hw_surface *s, uint32_t material, sb_slot slot,
                      const sb_image *image) {
    uintptr_t address = (uintptr_t)image;
    uint32_t *known = sb_map_slot(&ship->maps->images, SB_KEY(address));
    if (*known == SB_NONE)
        *known = image ? sb_import_embedded_image(ship->importer, *image, s->where) + 1 : 0;
    fill_slot(ship->importer->scene, material, slot, *known - 1);
}

static void order_map(sb_hw_ship *ship, const sb_hw_surface *s, uint32_t material, sb_slot slot, recipe how) {
    const uintptr_t key[] = {slot, (uintptr_t)how.first.image, (uintptr_t)how.second.image, how.second.component};
    uint32_t *index = sb_map_slot(&ship->maps->recipe_index, SB_KEY(key));
    how.material_name = s->name;
    how.where = s->where;
    if (*index == SB_NONE)
        *index = SB_PUSH(ship->arena, &ship->maps->recipes, how);
    SB_PUSH(ship->arena, &ship->maps->orders, (order){material, *index, slot});
}

uint32_t sb_hw_add_material(sb_hw_ship *ship, const sb_hw_surface *s) {
    sb_scene *scene = ship->importer->scene;
    sb_material material = sb_material_default();
    material.name = sb_utf8_repair(scene->arena, sb_str_of(s->name));
    material.alpha_mode = s->shader.alpha_mode;
    material.double_sided = s->shader.double_sided;
    memcpy(material.color, s->color, sizeof s->color);
    material.color[3] = s->shader.invisible ? 0 : 1;
    uint32_t index = SB_PUSH(scene->arena, &scene->materials, material);

    if (s->shader.alpha_mode != SB_ALPHA_OPAQUE && s->opacity.image)
        order_map(ship, s, index, SB_SLOT_BASE, (recipe){"base", combine_opacity, {s->diffuse}, s->opacity});
    else
        use_image(ship, s, index, SB_SLOT_BASE, s->diffuse);
    if (s->glow && !s->shader.colored_glow)
        order_map(ship, s, index, SB_SLOT_EMISSIVE,
                  (recipe){"glow", combine_glow, {s->diffuse}, {s->glow, SB_HW_GREEN}});
    else
        use_image(ship, s, index, SB_SLOT_EMISSIVE, s->glow);
    if (s->shader.painted && (s->team.image || s->stripe.image))
        order_map(ship, s, index, SB_SLOT_PAINT, (recipe){"paint", combine_paint, s->team, s->stripe});
    use_image(ship, s, index, SB_SLOT_NORMAL, s->normal);
    return index;
}

sb_hw_maps *sb_hw_maps_new(sb_arena *arena) {
    return sb_clone(arena, &(sb_hw_maps){{.arena = arena}, {.arena = arena}}, 1, sizeof(sb_hw_maps));
}

bool sb_hw_make_maps(sb_hw_ship *ship) {
    sb_hw_maps *maps = ship->maps;
    uint64_t texels = 0;
    SB_EACH (const recipe, how, maps->recipes)
        if ((texels += texels_of(how)) > SB_LIMIT_SHIP_TEXELS)
            return SB_REPORT_LIMIT(ship->importer->diags, how->where, SB_LIMIT_SHIP_TEXELS, "texels of glow and paint");
    SB_EACH (recipe, how, maps->recipes)
        how->image = make_map(ship, how);
    SB_EACH (const order, o, maps->orders) {
        uint32_t image = maps->recipes.at[o->recipe].image;
        fill_slot(ship->importer->scene, o->material, o->slot, image);
        ship->is_painted |= o->slot == SB_SLOT_PAINT && image != SB_NONE;
    }
    return true;
}
