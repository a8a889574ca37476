// A primitive's material with its KHR_materials_variants. Those named `day` and `night` give the two images of one
// material; the option `livery` puts another in the default's place.
#include "formats/gltf/reader.h"

static const sb_datum *all_variants(const gltf_reader *r) {
    return sb_gltf_at(r->document, "extensions/KHR_materials_variants/variants");
}

static const char *variant_name(gltf_reader *r, uint32_t index) {
    const sb_datum *variant = sb_datum_item(all_variants(r), index);
    return variant ? sb_gltf_name(r, variant, "variant", index) : NULL;
}

typedef struct choice {
    const char *name;
    const sb_datum *material; // an index
} choice;
typedef SB_ARRAY(choice) choices;

static choices choices_of(gltf_reader *r, const sb_datum *primitive) {
    const sb_datum *mappings = sb_gltf_at(primitive, "extensions/KHR_materials_variants/mappings");
    choices all = {0};
    for (size_t i = 0; i < sb_datum_count(mappings); i++) {
        const sb_datum *mapping = sb_datum_item(mappings, i), *indices = sb_datum_get(mapping, "variants");
        for (size_t k = 0; k < sb_datum_count(indices) && sb_gltf_afford(r, sizeof(choice)); k++) {
            choice next = {.name = variant_name(r, sb_gltf_index(sb_datum_item(indices, k))),
                           .material = sb_datum_get(mapping, "material")};
            if (next.name && sb_gltf_item(r, "materials", next.material))
                SB_PUSH(r->arena, &all, next);
        }
    }
    return all;
}

static const sb_datum *chosen(const choices *all, const char *name) {
    SB_EACH (const choice, c, *all)
        if (name && sb_str_is_nocase(sb_str_of(c->name), name))
            return c->material;
    return NULL;
}

static const sb_datum *default_material(const gltf_reader *r, const sb_datum *primitive, const choices *all) {
    const sb_datum *index = chosen(all, sb_option_get(r->importer->options, "livery"));
    index = index ? index : chosen(all, "day");
    return index ? index : sb_datum_get(primitive, "material");
}

void sb_gltf_check_livery(gltf_reader *r) {
    const char *wanted = sb_option_get(r->importer->options, "livery");
    sb_writer names = {.arena = r->arena};
    for (uint32_t i = 0; wanted && i < sb_datum_count(all_variants(r)); i++) {
        if (sb_str_is_nocase(sb_str_of(variant_name(r, i)), wanted))
            return;
        sb_print(&names, "%s%.100s", i ? ", " : "", variant_name(r, i));
    }
    if (wanted)
        sb_warn(r->diags, SB_DIAG_UNKNOWN_NAME, r->where, "there is no livery '%s'; the file has %.500s", wanted,
                names.bytes.count ? sb_writer_text(&names) : "none");
}

uint32_t sb_gltf_animated_material(gltf_reader *r, const sb_datum *primitive) {
    choices all = choices_of(r, primitive);
    uint32_t index = sb_gltf_index(default_material(r, primitive, &all));
    return index < r->materials.count && r->materials.at[index].tracks.count ? index : SB_NONE;
}

// A primitive's variants share its texture coordinates, so a set means what the first material to use it says.
static void share_mappings(gltf_reader *r, gltf_mappings *shared, const gltf_material *variant) {
    for (uint32_t set = 0; set < variant->mappings.count; set++) {
        if (set == shared->count)
            shared->at[shared->count++] = variant->mappings.at[set];
        else if (!sb_gltf_same_mapping(&shared->at[set], &variant->mappings.at[set]))
            sb_lose(r->diags, SB_DIAG_APPROXIMATED, r->where, variant->material.name, "variant's texture mapping",
                    "material '%s' is mapped like the one that it is a variant of", variant->material.name);
    }
}

static bool differs_beyond_image(const sb_material *day, const sb_material *night) {
    bool differs = night->textures.count || day->textures.count || day->unlit != night->unlit ||
                   day->metallic != night->metallic || day->roughness != night->roughness;
    for (size_t i = 0; i < 4; i++)
        differs |= day->color[i] != night->color[i] || day->emissive[i % 3] != night->emissive[i % 3];
    return differs;
}

static void add_variant(gltf_reader *r, sb_material *material, gltf_mappings *mappings, const choice *c) {
    const gltf_material *variant = sb_gltf_material(r, sb_gltf_index(c->material));
    share_mappings(r, mappings, variant);
    if (sb_str_is_nocase(sb_str_of(c->name), "night")) {
        material->night_image = variant->material.image == material->image ? SB_NONE : variant->material.image;
        if (material->night_image != SB_NONE && (variant->ours || !differs_beyond_image(material, &variant->material)))
            return;
    }
    sb_variant added = {.name = sb_copy(r->scene->arena, c->name),
                        .material = sb_import_material(r->importer, variant->material)};
    SB_PUSH(r->scene->arena, &material->variants, added);
}

// Primitives with equal choices share one material, which their parts need in order to be joined.
static uint32_t *known_material(gltf_reader *r, uint32_t base, const choices *all) {
    sb_writer key = {.arena = r->arena};
    sb_put_u32(&key, base);
    SB_EACH (const choice, c, *all)
        sb_print(&key, "%u %zu %s", sb_gltf_index(c->material), strlen(c->name), c->name);
    return sb_map_slot(&r->varied_materials, sb_str_of_bytes(key.bytes));
}

uint32_t sb_gltf_primitive_material(gltf_reader *r, const sb_datum *primitive, gltf_mappings *mappings) {
    choices all = choices_of(r, primitive);
    const sb_datum *index = default_material(r, primitive, &all);
    const gltf_material *base = sb_gltf_item(r, "materials", index) ? sb_gltf_material(r, sb_gltf_index(index)) : NULL;
    sb_material material = base ? base->material : sb_material_default();
    *mappings = base ? base->mappings : (gltf_mappings){0};
    bool picked = sb_option_get(r->importer->options, "livery");
    SB_EACH (const choice, c, all) {
        bool is_night = sb_str_is_nocase(sb_str_of(c->name), "night");
        bool is_other = !is_night && !sb_str_is_nocase(sb_str_of(c->name), "day");
        if ((is_other && !picked) || (is_night && sb_gltf_index(c->material) != sb_gltf_index(index)))
            add_variant(r, &material, mappings, c);
    }
    if (!material.variants.count)
        return sb_import_material(r->importer, material);
    uint32_t *known = known_material(r, sb_gltf_index(index), &all);
    if (*known == SB_NONE)
        *known = sb_import_material(r->importer, material);
    return *known;
}
