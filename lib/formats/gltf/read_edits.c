// What somebody has changed in an editor since our writer made the file.
#include "formats/gltf/reader.h"

#include "base/hash.h"

#define MOVED 1e-4 // in metres, or as a fraction of a length: above an editor's rounding errors

// ---- Transforms

// Blender derives a node's local transform from its own and its parent's world transforms, which fails at a scale of 0.
static bool is_collapsed(const gltf_node *node) {
    return !(fabs(sb_affine_determinant(&node->world)) > 1e-12);
}

static bool is_shifted(const gltf_node *node, sb_vec3 from, sb_vec3 to) {
    return sb_length(sb_sub(to, from)) > MOVED + 1e-6 * sb_length(node->world.origin);
}

static bool differ(const gltf_node *node, const sb_affine *from, const sb_affine *to) {
    double turned =
        sb_length(sb_sub(to->x, from->x)) + sb_length(sb_sub(to->y, from->y)) + sb_length(sb_sub(to->z, from->z));
    return turned > MOVED * sb_length(from->x) || is_shifted(node, from->origin, to->origin);
}

bool sb_gltf_was_moved(const gltf_node *node, const sb_affine *from) {
    return !is_collapsed(node) && differ(node, from, &node->local);
}

// A sheared transform is written as the part's own and that of its first link.
static sb_affine shown_rest(const gltf_reader *r, const gltf_node *node) {
    SB_EACH (const uint32_t, child, node->children)
        if (sb_datum_get(r->nodes.at[*child].extras, "shear"))
            return sb_affine_mul(&node->local, &r->nodes.at[*child].local);
    return node->local;
}

sb_affine sb_gltf_rest(const gltf_reader *r, const gltf_node *node) {
    double m[12];
    if (!sb_gltf_numbers(sb_datum_get(node->extras, "rest"), m, SB_COUNT(m)))
        return node->local;
    sb_affine kept = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}, {m[9], m[10], m[11]}};
    sb_affine shown = shown_rest(r, node);
    if (is_collapsed(node)) {
        bool is_placed = node->parent == SB_NONE || !is_collapsed(&r->nodes.at[node->parent]);
        kept.origin = is_placed && is_shifted(node, kept.origin, shown.origin) ? shown.origin : kept.origin;
        return kept;
    }
    sb_vec3 translation, scale;
    sb_quat rotation;
    bool lacks_shear = !sb_affine_decompose(&kept, &translation, &rotation, &scale) &&
                       sb_affine_decompose(&shown, &translation, &rotation, &scale);
    return lacks_shear || !differ(node, &kept, &shown) ? kept : shown;
}

// ---- Links

// The transform that has only this property.
static sb_affine transform_of(gltf_property property, const double v[4]) {
    sb_vec3 none = {0}, one = {1, 1, 1}, vector = {v[0], v[1], v[2]};
    if (property == GLTF_ROTATION)
        return sb_affine_compose(none, sb_quat_unit((sb_quat){v[0], v[1], v[2], v[3]}), one);
    return sb_affine_compose(property == GLTF_TRANSLATION ? vector : none, SB_QUAT_IDENTITY,
                             property == GLTF_SCALE ? vector : one);
}

static sb_affine keyed_part(const gltf_node *link, gltf_property property) {
    sb_quat q = link->rotation;
    sb_vec3 v = property == GLTF_TRANSLATION ? link->translation : link->scale;
    return transform_of(property,
                        property == GLTF_ROTATION ? (double[]){q.x, q.y, q.z, q.w} : (double[]){v.x, v.y, v.z, 0});
}

// An editor saves a keyed property as it is at some frame, which is no edit; so the link counts from that key.
static sb_affine unedited(gltf_reader *r, const gltf_node *link, gltf_property property, const sb_affine *written) {
    const char *generator = sb_datum_text(sb_gltf_at(r->document, "asset/generator"));
    if (generator && sb_str_starts_nocase(sb_str_of(generator), "simbake"))
        return *written;
    sb_affine own = keyed_part(link, property);
    if (!r->clips.count && link->root != SB_NONE && sb_datum_get(r->nodes.at[link->root].extras, "animations"))
        return own; // the editor has left the keys out, so any value may be a pose
    SB_EACH (const gltf_link_keys, keys, link->link_keys) {
        const gltf_array *values = keys->property == property ? sb_gltf_array(r, keys->values) : NULL;
        for (uint32_t i = 0; values && values->width <= 4 && i < values->count && sb_gltf_afford(r, 1); i++) {
            double value[4] = {0};
            sb_gltf_element(values, i, value);
            sb_affine key = transform_of(property, value);
            if (!differ(link, &key, &own) || !differ(link, &key, &link->local))
                return key;
        }
    }
    return *written;
}

// The link's transform is `before`, then what its driver does, then `after`.
typedef struct link_edit {
    sb_affine before, after;
} link_edit;

// A pivot goes with the link that turns about it, and a slide keeps its direction, as they do in the editor.
static link_edit split_round(const gltf_node *link, gltf_property property, const sb_affine *driven) {
    link_edit edit = {.before = SB_AFFINE_IDENTITY, .after = SB_AFFINE_IDENTITY};
    sb_affine undone, placed = sb_affine_compose(link->translation, link->rotation, (sb_vec3){1, 1, 1});
    if (property == GLTF_TRANSLATION)
        edit.before.origin = sb_sub(link->translation, driven->origin);
    else if (property == GLTF_ROTATION && sb_affine_invert(driven, &undone))
        edit.before = sb_affine_mul(&placed, &undone);
    else
        edit.before = placed;
    sb_affine so_far = sb_affine_mul(&edit.before, driven);
    if (sb_affine_invert(&so_far, &undone))
        edit.after = sb_affine_mul(&undone, &link->local);
    return edit;
}

// Returns false if the link is as it was written.
static bool find_link_edit(gltf_reader *r, const gltf_node *link, link_edit *edit) {
    static const char *const keys[] = {
        [GLTF_TRANSLATION] = "translation", [GLTF_ROTATION] = "rotation", [GLTF_SCALE] = "scale"};
    *edit = (link_edit){.before = SB_AFFINE_IDENTITY, .after = link->local};
    for (gltf_property property = 0; property < SB_COUNT(keys); property++) {
        double value[4] = {0};
        if (!sb_gltf_numbers(sb_datum_get(link->extras, keys[property]), value, property == GLTF_ROTATION ? 4 : 3))
            continue;
        sb_affine driven = transform_of(property, value);
        if (!sb_gltf_was_moved(link, &driven))
            return false;
        driven = unedited(r, link, property, &driven);
        *edit = split_round(link, property, &driven);
        return sb_gltf_was_moved(link, &driven);
    }
    return sb_datum_get(link->extras, "fixed") && sb_gltf_was_moved(link, &SB_AFFINE_IDENTITY);
}

// Where a part is cut in two, so that an edit can go between.
typedef struct cut {
    uint32_t first_driver; // by its order: the first motion that goes below
    bool takes_facing, takes_children;
} cut;

static bool has_motion_above(const gltf_assembly *a, uint32_t node, cut at) {
    const sb_asset *asset = &a->builder.asset;
    for (uint32_t i = 0; i < a->drivers.count; i++)
        if (asset->drivers.at[i].node == node && sb_channel_moves(asset->drivers.at[i].channel) &&
            (uint32_t)a->drivers.at[i].order < at.first_driver)
            return true;
    return false;
}

static uint32_t cut_part(gltf_assembly *a, uint32_t upper, const char *name, const sb_affine *rest, cut at) {
    uint32_t lower = sb_add_node(&a->builder, name, upper);
    sb_asset *asset = &a->builder.asset;
    sb_node *above = &asset->nodes.at[upper], *below = &asset->nodes.at[lower];
    below->rest = *rest;
    below->inside_out = above->inside_out;
    if (at.takes_facing) {
        below->facing = above->facing;
        above->facing = SB_FACING_NONE;
    }
    bool past = false;
    for (uint32_t i = 0; i < a->drivers.count; i++) {
        sb_driver *driver = &asset->drivers.at[i];
        if (driver->node != upper)
            continue;
        past |= sb_channel_begins_motion(driver->channel) && (uint32_t)a->drivers.at[i].order >= at.first_driver;
        if (driver->channel == SB_CHANNEL_STATE ? at.takes_children : past && sb_channel_moves(driver->channel))
            driver->node = lower;
    }
    SB_EACH (sb_view, view, asset->views)
        view->node = view->node == upper && at.takes_children ? lower : view->node;
    return lower;
}

uint32_t sb_gltf_follow_link(gltf_reader *r, gltf_assembly *a, const gltf_node *link, uint32_t owner) {
    link_edit edit;
    if (owner == SB_NONE || !find_link_edit(r, link, &edit))
        return owner;
    const char *name = sb_gltf_name(r, link->json, "node", (uint32_t)(link - r->nodes.at));
    uint32_t driver = sb_gltf_index(sb_datum_get(link->extras, "driver"));
    cut at = {.first_driver = driver, .takes_facing = true, .takes_children = link->children.count};
    if (differ(link, &SB_AFFINE_IDENTITY, &edit.before)) {
        sb_affine *rest = &a->builder.asset.nodes.at[owner].rest;
        if (has_motion_above(a, owner, at))
            owner = cut_part(a, owner, name, &edit.before, at);
        else
            *rest = sb_affine_mul(rest, &edit.before);
    }
    at.takes_facing = driver != SB_NONE;
    at.first_driver += driver != SB_NONE;
    return differ(link, &SB_AFFINE_IDENTITY, &edit.after) ? cut_part(a, owner, name, &edit.after, at) : owner;
}

// ---- Copies

// Two transforms that round apart only keep two copies from sharing an asset.
static uint64_t hash_with_transform(uint64_t seed, const sb_affine *m) {
    const sb_vec3 columns[] = {m->x, m->y, m->z, m->origin};
    double rounded[SB_COUNT(columns)][3];
    for (size_t i = 0; i < SB_COUNT(columns); i++) {
        rounded[i][0] = rint(columns[i].x / MOVED) + 0.0;
        rounded[i][1] = rint(columns[i].y / MOVED) + 0.0;
        rounded[i][2] = rint(columns[i].z / MOVED) + 0.0;
    }
    uint64_t both[] = {seed, sb_hash(rounded, sizeof rounded)};
    return sb_hash(both, sizeof both);
}

// What a node adds to its parent's `content`. Sums do not depend on the order of the children, which Blender changes.
static uint64_t fingerprint(gltf_reader *r, const gltf_node *node) {
    uint32_t mesh = sb_gltf_index(sb_datum_get(node->json, "mesh"));
    uint32_t part = sb_gltf_index(sb_datum_get(node->extras, "part"));
    uint64_t content = node->content + (mesh == SB_NONE ? 0 : sb_hash(&mesh, sizeof mesh));
    link_edit edit;
    if (sb_datum_get(node->extras, "spare"))
        return 0;
    if (sb_datum_get(node->extras, "link") && !find_link_edit(r, node, &edit))
        return content;
    bool is_unique = part == SB_NONE || node->tracks.count;
    uint64_t what[] = {content, is_unique ? ~(uint64_t)(node - r->nodes.at) : part};
    sb_affine rest =
        is_collapsed(node) && !sb_datum_get(node->extras, "rest") ? SB_AFFINE_IDENTITY : sb_gltf_rest(r, node);
    return hash_with_transform(sb_hash(what, sizeof what), &rest);
}

void sb_gltf_compare_copies(gltf_reader *r) {
    for (uint32_t i = r->tree_order.count; r->numbers_parts && i--;) {
        const gltf_node *node = &r->nodes.at[r->tree_order.at[i]];
        if (node->placement != SB_NONE)
            r->nodes.at[node->parent].content += fingerprint(r, node);
    }
}

// ---- An export without extras

// Whether the node is named as our writer names the first link below a part.
static bool is_named_as_link(gltf_reader *r, const gltf_node *node) {
    if (node->parent == SB_NONE)
        return false;
    const char *part = sb_gltf_name(r, r->nodes.at[node->parent].json, "node", node->parent);
    sb_str name = sb_str_of(sb_gltf_name(r, node->json, "node", 0)), suffix = sb_str_skip(name, strlen(part));
    return sb_str_starts_nocase(name, part) &&
           sb_str_among_nocase(suffix, "_tx _ty _tz _move _rx _ry _rz _turn _sx _sy _sz _scale", ' ');
}

// Only names are left to tell the file by. Blender may add an object's name to that of a clip.
static bool has_our_names(gltf_reader *r) {
    bool has_run = false;
    SB_EACH (const gltf_clip, clip, r->clips)
        has_run |= strcmp(clip->name, "drive") == 0 || sb_str_starts_nocase(sb_str_of(clip->name), "drive_");
    SB_EACH (const gltf_node, node, r->nodes)
        if (strcmp(sb_gltf_name(r, node->json, "node", 0), GLTF_POINTER_SINK) == 0 ||
            (has_run && is_named_as_link(r, node)))
            return true;
    return false;
}

void sb_gltf_check_extras_survived(gltf_reader *r) {
    if (sb_option_is(r->importer->options, "extras", "off"))
        return;
    SB_EACH (const gltf_node, node, r->nodes)
        if (sb_gltf_at(node->json, "extras/simbake"))
            return;
    if (has_our_names(r))
        sb_warn(r->diags, SB_DIAG_DROPPED, r->where,
                "this file came from simbake, but has lost its formulas and has only keyframes; in Blender, export it "
                "again with Include > Custom Properties ticked");
}
