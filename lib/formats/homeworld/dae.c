// Remastered's DAE, whose meaning is in the names of its nodes. The game's compiler ignores the unit, the up axis and
// the transforms of the ROOT_LOD nodes, so this reader does too.
#include "base/number.h"
#include "formats/homeworld/collada.h"

#define DEFAULT_FRAME_RATE_HZ 30

// The state of the walk at one node.
typedef struct place {
    uint32_t joint;     // the nearest ancestor joint; SB_NONE below the root of a coarser level
    uint32_t level;     // of the root
    sb_affine in_joint; // from here to that joint's space
    sb_affine in_ship;
} place;

typedef struct reader {
    sb_dae dae;
    SB_ARRAY(sb_affine) joints_in_ship;
    sb_map finest; // from a mesh's name to its joint at level 0
} reader;

static void index_ids(sb_dae *dae, const sb_xml *element) {
    const char *id = sb_xml_get(element, "id");
    if (id) {
        uint32_t index = SB_PUSH(dae->arena, &dae->items, (sb_dae_item){.element = element, .made = SB_NONE});
        uint32_t *first = sb_map_slot(&dae->ids, sb_str_of(sb_sprintf(dae->arena, "%s %s", element->name, id)));
        *first = SB_MIN(*first, index);
    }
    double rate_hz;
    if (sb_xml_is_nocase(element, "frame_rate") && sb_number_parse(sb_str_of(element->text), &rate_hz) &&
        rate_hz > 1e-3)
        dae->frame_rate_hz = rate_hz;
    SB_EACH (const sb_xml, child, element->children)
        index_ids(dae, child);
}

// ---- Names

static const char *name_of(const sb_xml *node) {
    return sb_xml_get_or(node, "name", sb_xml_get_or(node, "id", ""));
}

// Some editors limit the length of names, so fields may continue in the children of a SUB_PARAMS node.
static const char *field_of(const sb_dae *dae, const sb_xml *node, const char *key) {
    const char *value = sb_dae_field(dae->arena, name_of(node), key);
    SB_EACH (const sb_xml, child, node->children)
        if (sb_str_starts_nocase(sb_str_of(name_of(child)), "SUB_PARAMS"))
            SB_EACH (const sb_xml, parameter, child->children)
                value = value ? value : sb_dae_field(dae->arena, name_of(parameter), key);
    return value;
}

static double number_of(const sb_dae *dae, const sb_xml *node, const char *key, double fallback) {
    const char *text = field_of(dae, node, key);
    double number;
    if (text && sb_number_parse(sb_str_of(text), &number))
        return number;
    if (text)
        sb_warn(dae->diags, SB_DIAG_BAD_NUMBER, node->where, "%s[%.200s] is not a number, and is ignored", key, text);
    return fallback;
}

// ---- Transforms

static void set_channels(double *channels, sb_vec3 v) {
    channels[0] = v.x;
    channels[1] = v.y;
    channels[2] = v.z;
}

// Multiplies `transform` by one element of a node. If that is a joint's channel, or three, it is noted in `joint`,
// and its place in the order T Rz Ry Rx S is returned, from 1; otherwise 0.
static int apply_element(const sb_xml *element, const double *n, uint32_t count, sb_affine *transform,
                         sb_hw_joint *joint) {
    sb_affine step = SB_AFFINE_IDENTITY;
    sb_vec3 v = count >= 3 ? (sb_vec3){n[0], n[1], n[2]} : (sb_vec3){0, 0, 0};
    int rank = 0;
    if (sb_xml_is_nocase(element, "translate") && count == 3) {
        step.origin = v;
        set_channels(joint->rest + SB_HW_TRANSLATE, v);
        rank = 1;
    } else if (sb_xml_is_nocase(element, "rotate") && count == 4) {
        step = sb_affine_rotation(sb_unit_or(v, (sb_vec3){0, 0, 1}), n[3] * SB_DEGREE);
        for (int axis = 0; axis < 3; axis++) {
            if (n[axis] == 1 && sb_dot(v, v) == 1) {
                joint->rest[SB_HW_ROTATE + axis] = n[3] * SB_DEGREE;
                rank = 4 - axis;
            }
        }
    } else if (sb_xml_is_nocase(element, "scale") && count == 3) {
        step = sb_affine_compose((sb_vec3){0, 0, 0}, SB_QUAT_IDENTITY, v);
        set_channels(joint->rest + SB_HW_SCALE, v);
        rank = 5;
    } else if (count == 16) {
        step = (sb_affine){{n[0], n[4], n[8]}, {n[1], n[5], n[9]}, {n[2], n[6], n[10]}, {n[3], n[7], n[11]}};
    }
    *transform = sb_affine_mul(transform, &step);
    return rank;
}

// Returns whether the channels of `joint` are the whole transform. Angles are kept as written, since a clip may
// replace one of the three.
static bool read_transform(const sb_dae *dae, const sb_xml *node, sb_affine *transform, sb_hw_joint *joint) {
    bool regular = true;
    int last_rank = 0;
    *transform = SB_AFFINE_IDENTITY;
    SB_EACH (const sb_xml, child, node->children) {
        if (!sb_xml_is_nocase(child, "translate") && !sb_xml_is_nocase(child, "rotate") &&
            !sb_xml_is_nocase(child, "scale") && !sb_xml_is_nocase(child, "matrix"))
            continue;
        sb_dae_numbers numbers = sb_dae_numbers_of(dae, child);
        int rank = apply_element(child, numbers.at, numbers.count, transform, joint);
        regular &= rank > last_rank;
        last_rank = rank;
    }
    return regular;
}

static void fit_channels(const sb_affine *transform, sb_hw_joint *joint) {
    sb_vec3 translation, scale;
    sb_quat rotation;
    sb_affine_decompose(transform, &translation, &rotation, &scale);
    sb_affine m = sb_affine_compose(translation, rotation, (sb_vec3){1, 1, 1});
    bool locked = fabs(m.x.z) > 1 - 1e-12;
    set_channels(joint->rest + SB_HW_TRANSLATE, translation);
    set_channels(joint->rest + SB_HW_ROTATE, (sb_vec3){locked ? 0 : atan2(m.y.z, m.z.z), asin(sb_clamp(-m.x.z, -1, 1)),
                                                       locked ? atan2(-m.y.x, m.y.y) : atan2(m.x.y, m.x.x)});
    set_channels(joint->rest + SB_HW_SCALE, scale);
}

// ---- Nodes

static void add_clip(const sb_dae *dae, const sb_xml *node, const char *name) {
    static const char keys[4][2][4] = {{"ST", "STF"}, {"EN", "ENF"}, {"LS", "LSF"}, {"LE", "LEF"}};
    double s[4];
    for (int i = 0; i < 4; i++)
        s[i] = number_of(dae, node, keys[i][0], number_of(dae, node, keys[i][1], 0) / dae->frame_rate_hz);
    SB_PUSH(dae->arena, &dae->ship->clips,
            (sb_hw_clip){.name = name,
                         .start_s = s[0],
                         .end_s = s[1],
                         .loop_start_s = s[0] + s[2],
                         .loop_end_s = s[1] - s[3],
                         .where = node->where});
}

static void add_joint(reader *r, const sb_xml *node, sb_hw_joint joint, place *at) {
    at->joint = sb_hw_add_joint(r->dae.ship, joint);
    at->in_joint = SB_AFFINE_IDENTITY;
    SB_PUSH(r->dae.arena, &r->joints_in_ship, at->in_ship);
    sb_dae_item *item = sb_dae_find(&r->dae, "node", sb_xml_get(node, "id"));
    if (item && item->element == node)
        item->made = at->joint;
}

// A coarser level is left in the ship's space, with no joint, until all the joints are known.
static void add_part(reader *r, const sb_xml *node, const char *name, const place *at) {
    sb_hw_part part = {
        .name = name, .joint = at->joint, .transform = at->joint == SB_NONE ? at->in_ship : at->in_joint};
    part.level = (uint32_t)sb_clamp(number_of(&r->dae, node, "LOD", at->level), 0, SB_HW_LEVELS - 1);
    if (part.level == 0 && part.joint != SB_NONE)
        sb_map_put(&r->finest, sb_str_of(name), part.joint);
    SB_EACH (const sb_xml, child, node->children) {
        if (sb_xml_is_nocase(child, "instance_geometry")) {
            part.mesh = sb_dae_mesh(&r->dae, child, name);
            SB_PUSH(r->dae.arena, &r->dae.ship->parts, part);
        }
    }
}

static void read_node(reader *r, const sb_xml *node, place at) {
    const sb_dae *dae = &r->dae;
    const char *name = name_of(node), *mesh = sb_dae_field(dae->arena, name, "MULT");
    const char *marker = sb_dae_field(dae->arena, name, "MARK");
    sb_hw_joint joint = sb_hw_joint_named(sb_dae_field(dae->arena, name, "JNT"), at.joint);
    sb_affine local;
    bool regular = read_transform(dae, node, &local, &joint) && sb_affine_is_identity(&at.in_joint);
    at.in_joint = sb_affine_mul(&at.in_joint, &local);
    at.in_ship = sb_affine_mul(&at.in_ship, &local);
    if (!sb_affine_is_bounded(&at.in_joint) || !sb_affine_is_bounded(&at.in_ship)) {
        sb_warn(dae->diags, SB_DIAG_BAD_VALUE, node->where, "the transform of '%.200s' is too large; it is left out",
                name);
        return;
    }
    if (joint.name && at.joint != SB_NONE) {
        if (!regular)
            fit_channels(&at.in_joint, &joint);
        add_joint(r, node, joint, &at);
    } else if (mesh) {
        add_part(r, node, mesh, &at);
    } else if (marker && at.joint != SB_NONE) {
        SB_PUSH(dae->arena, &dae->ship->markers, (sb_hw_marker){marker, at.joint, at.in_joint.origin});
    }
    SB_EACH (const sb_xml, child, node->children)
        if (sb_xml_is_nocase(child, "node"))
            read_node(r, child, at);
}

// Searches the whole tree, since ANIM and ROOT_LOD nodes may be anywhere in it.
static void find_roots(reader *r, const sb_xml *node, bool in_root) {
    const char *clip = sb_dae_field(r->dae.arena, name_of(node), "ANIM");
    bool is_root = !in_root && sb_dae_field(r->dae.arena, name_of(node), "ROOT_LOD");
    place at = {.joint = SB_NONE, .level = 0, .in_joint = SB_AFFINE_IDENTITY, .in_ship = SB_AFFINE_IDENTITY};
    if (clip)
        add_clip(&r->dae, node, clip);
    if (is_root) {
        at.level = (uint32_t)sb_clamp(number_of(&r->dae, node, "ROOT_LOD", 0), 0, SB_HW_LEVELS - 1);
        at.joint = at.level ? SB_NONE : sb_hw_root(r->dae.ship);
    }
    SB_EACH (const sb_xml, child, node->children) {
        if (!sb_xml_is_nocase(child, "node"))
            continue;
        if (is_root)
            read_node(r, child, at);
        find_roots(r, child, in_root || is_root);
    }
}

static void attach_coarser_levels(const reader *r) {
    SB_EACH (sb_hw_part, part, r->dae.ship->parts) {
        if (part->joint != SB_NONE)
            continue;
        sb_affine inverse;
        part->joint = sb_map_get(&r->finest, sb_str_of(part->name));
        if (part->joint != SB_NONE && sb_affine_invert(&r->joints_in_ship.at[part->joint], &inverse) &&
            sb_affine_is_bounded(&inverse))
            part->transform = sb_affine_mul(&inverse, &part->transform);
        else
            part->joint = sb_hw_root(r->dae.ship);
    }
}

bool sb_hw_read_dae(sb_hw_ship *ship, const char *path, sb_bytes bytes) {
    sb_arena *arena = ship->arena;
    sb_diags *diags = ship->importer->diags;
    sb_xml_options options = {.warn_only = ship->importer->open_files.count > 1};
    const sb_xml *root = sb_xml_parse(arena, path, bytes, options, diags);
    if (!root)
        return false;
    sb_dae_images images = {
        sb_importer_for(sb_scene_new(arena), arena, ship->importer->files, ship->importer->options, diags)};
    reader r = {
        .dae = {ship, arena, diags, path, .ids = {.arena = arena}, .images = &images,
                .frame_rate_hz = DEFAULT_FRAME_RATE_HZ},
        .finest = {.arena = arena, .ignore_case = true},
    };
    index_ids(&r.dae, root);
    const sb_xml *scene = sb_xml_child(sb_xml_child(root, "library_visual_scenes"), "visual_scene");
    SB_PUSH(arena, &r.joints_in_ship, SB_AFFINE_IDENTITY);
    if (scene)
        find_roots(&r, scene, false);
    if (!ship->joints.count) {
        ship->parts.count = ship->clips.count = 0;
        return sb_import_refuse(ship->importer, SB_DIAG_NOT_AN_ASSET, root->where,
                                "there is no node named ROOT_LOD[0], so this is not a Homeworld ship");
    }
    attach_coarser_levels(&r);
    return sb_dae_read_channels(&r.dae, root);
}
