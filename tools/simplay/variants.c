#include "simplay/variants.h"

#include "simbake/base/bytes.h"

const char *variant_after(const sb_model *model, const char *name) {
    const char *next = NULL;
    const sb_material *material;
    for (uint32_t i = 0; (material = sb_model_material(model, i)); i++)
        SB_EACH (const sb_variant, variant, material->variants)
            if ((!name || strcmp(variant->name, name) > 0) && (!next || strcmp(variant->name, next) < 0))
                next = variant->name;
    return next;
}

const char *variant_named(sb_arena *arena, const sb_model *model, const char *name, sb_diags *diags) {
    const sb_material *material;
    for (uint32_t i = 0; (material = sb_model_material(model, i)); i++)
        SB_EACH (const sb_variant, variant, material->variants)
            if (sb_str_is_nocase(sb_str_of(variant->name), name))
                return variant->name;

    sb_writer known = {.arena = arena};
    const char *each = NULL;
    for (int i = 0; i < 10 && (each = variant_after(model, each)); i++)
        sb_print(&known, "%s'%s'", i ? ", " : "", each);
    const char *list = sb_writer_text(&known);
    sb_fail(diags, SB_DIAG_UNKNOWN_NAME, SB_NOWHERE, "there is no variant '%s'; the asset has %s", name,
            *list ? list : "none");
    return NULL;
}
