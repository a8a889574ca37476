// An object's modifiers: reading their settings, and applying them to its mesh.
#include "formats/blend/blend.h"

enum { IN_VIEWPORT = 1 }; // ModifierData.mode; the game engine showed what the viewport did
enum { MOST_LEVELS = 6, MOST_COPIES = 100000 };

// Another object's saved place, in this one's space.
static sb_affine place_of(sb_sdna_record other, sb_sdna_record object) {
    sb_affine own = sb_blend_matrix(object, "obmat"), world = sb_blend_matrix(other, "obmat");
    return other.type ? sb_blend_relative(&own, &world) : SB_AFFINE_IDENTITY;
}

// ---- Reading

// Each function adds the steps that its modifier comes to.
typedef struct site {
    sb_blend *blend;
    sb_sdna_record object, data;
    sb_blend_modifiers *steps;
} site;

static void add_step(const site *s, sb_blend_modifier step) {
    SB_PUSH(s->blend->arena, s->steps, step);
}

static void read_mirror(const site *s) {
    enum { FLIP_U = 2, FLIP_V = 4, AXIS_X = 8, SWAP_GROUPS = 64, NO_MERGE = 128 };
    int64_t flag = sb_record_integer(s->data, "flag");
    sb_affine centre = place_of(sb_blend_follow(s->blend, s->data, "mirror_ob", "Object"), s->object);
    sb_affine back = sb_blend_relative(&centre, &SB_AFFINE_IDENTITY);
    for (uint32_t axis = 0; axis < 3; axis++) {
        sb_affine flip = {{axis == 0 ? -1 : 1, 0, 0}, {0, axis == 1 ? -1 : 1, 0}, {0, 0, axis == 2 ? -1 : 1}};
        flip = sb_affine_mul(&flip, &back);
        if (flag & AXIS_X << axis)
            add_step(s, (sb_blend_modifier){.kind = SB_BLEND_MIRROR,
                                            .transform = sb_affine_mul(&centre, &flip),
                                            .tolerance = flag & NO_MERGE ? 0 : sb_record_number(s->data, "tolerance"),
                                            .flips = {flag & FLIP_U, flag & FLIP_V},
                                            .swaps_sides = flag & SWAP_GROUPS});
    }
}

static void read_array(const site *s) {
    enum { CONSTANT = 1, RELATIVE = 2, BY_OBJECT = 4 };
    enum { BY_COUNT, BY_LENGTH, BY_CURVE };
    int64_t offsets = sb_record_integer(s->data, "offset_type"), fit = sb_record_integer(s->data, "fit_type");
    sb_blend_modifier step = {
        .kind = SB_BLEND_ARRAY,
        .transform = SB_AFFINE_IDENTITY,
        .shift = offsets & CONSTANT ? sb_blend_vector(s->data, "offset") : (sb_vec3){0},
        .sizes = offsets & RELATIVE ? sb_blend_vector(s->data, "scale") : (sb_vec3){0},
        .count = fit == BY_LENGTH ? 0 : (uint32_t)sb_clamp(sb_record_number(s->data, "count"), 1, MOST_COPIES),
        .length = sb_record_number(s->data, "length"),
        .tolerance = sb_record_integer(s->data, "flags") & 1 ? sb_record_number(s->data, "merge_dist") : 0};
    if (offsets & BY_OBJECT)
        step.transform = place_of(sb_blend_follow(s->blend, s->data, "offset_ob", "Object"), s->object);
    if (fit == BY_CURVE || sb_record_part(s->data, "start_cap").type || sb_record_part(s->data, "end_cap").type)
        sb_blend_report(s->blend, s->object, "has an array that is made without its caps or the curve that it fits");
    add_step(s, step);
}

static void read_subdivision(const site *s) {
    for (int64_t level = 0; level < SB_MIN(sb_record_integer(s->data, "levels"), MOST_LEVELS); level++)
        add_step(s,
                 (sb_blend_modifier){.kind = SB_BLEND_SUBDIVIDE, .smooth = !sb_record_integer(s->data, "subdivType")});
}

static void read_edge_split(const site *s) {
    enum { BY_ANGLE = 2 };
    double unit = sb_blend_is_before(s->data, 269, 4) ? SB_DEGREE : 1;
    if (sb_record_integer(s->data, "flags") & BY_ANGLE)
        add_step(s, (sb_blend_modifier){.kind = SB_BLEND_SPLIT,
                                        .tolerance = SB_MAX(sb_record_number(s->data, "split_angle") * unit, 1e-3)});
}

// Those without a function change nothing that is drawn, or are seen to elsewhere.
static const struct {
    const char *type;
    void (*read)(const site *s);
} kinds[] = {
    {"MirrorModifierData", read_mirror},
    {"ArrayModifierData", read_array},
    {"SubsurfModifierData", read_subdivision},
    {"EdgeSplitModifierData", read_edge_split},
    {"ArmatureModifierData", NULL},
    {"TriangulateModifierData", NULL},
    {"CollisionModifierData", NULL},
    {"SurfaceModifierData", NULL},
};

bool sb_blend_modifier_is_on(sb_sdna_record modifier) {
    sb_sdna_record head = sb_record_part(modifier, "modifier");
    return !sb_record_has(head, "mode") || sb_record_integer(head, "mode") & IN_VIEWPORT;
}

sb_blend_modifiers sb_blend_modifiers_of(sb_blend *blend, sb_sdna_record object) {
    sb_blend_modifiers steps = {0};
    sb_records modifiers = sb_record_list(object, "modifiers");
    SB_EACH (const sb_sdna_record, modifier, modifiers) {
        size_t row = 0;
        while (row < SB_COUNT(kinds) && !sb_record_is(*modifier, kinds[row].type))
            row++;
        if (!sb_blend_modifier_is_on(*modifier))
            continue;
        if (row == SB_COUNT(kinds))
            sb_blend_report(blend, object,
                            sb_sprintf(blend->arena, "has the modifier '%s', which is not applied",
                                       sb_record_text(sb_record_part(*modifier, "modifier"), "name")));
        else if (kinds[row].read)
            kinds[row].read(&(site){.blend = blend, .object = object, .data = *modifier, .steps = &steps});
    }
    return steps;
}

// ---- Applying

bool sb_blend_afford(sb_blend *blend, sb_sdna_record object, uint64_t numbers, const char *what) {
    if (numbers > SB_LIMIT_BLEND_NUMBERS - blend->numbers) {
        sb_warn_once(blend->diags, SB_DIAG_LIMIT, sb_record_place(object),
                     "'%.200s' is left without %s: the file's meshes would grow by more than %u numbers "
                     "(SB_LIMIT_BLEND_NUMBERS)",
                     sb_blend_name(object), what, SB_LIMIT_BLEND_NUMBERS);
        return false;
    }
    blend->numbers += numbers;
    return true;
}

static sb_affine array_step(const sb_blend_modifier *step, const sb_blend_mesh *mesh) {
    sb_box box = sb_blend_mesh_box(mesh);
    sb_vec3 size = sb_sub(box.max, box.min);
    sb_affine shift = sb_affine_translation(
        sb_add(step->shift, (sb_vec3){size.x * step->sizes.x, size.y * step->sizes.y, size.z * step->sizes.z}));
    return sb_affine_mul(&shift, &step->transform);
}

// How many times as large a step makes the mesh.
static uint32_t growth_of(const sb_blend_modifier *step, const sb_blend_mesh *mesh) {
    if (step->kind != SB_BLEND_ARRAY)
        return step->kind == SB_BLEND_SUBDIVIDE ? 4 : step->kind == SB_BLEND_MIRROR ? 2 : 1;
    double stride = sb_length(array_step(step, mesh).origin);
    return step->count     ? (uint32_t)step->count
           : stride < 1e-6 ? 1
                           : (uint32_t)sb_clamp(step->length / stride + 1 + 1e-6, 1, MOST_COPIES);
}

void sb_blend_modify(sb_blend *blend, sb_sdna_record object, const sb_blend_modifiers *steps, const sb_blend_skin *skin,
                     sb_blend_mesh *mesh) {
    SB_EACH (const sb_blend_modifier, step, *steps) {
        uint64_t size = mesh->rows.count + (uint64_t)mesh->corners.count * (8 + 2 * mesh->shapes);
        uint32_t growth = growth_of(step, mesh);
        if (!sb_blend_afford(blend, object, size * (growth - 1), "some of its modifiers"))
            continue;
        if (step->kind == SB_BLEND_MIRROR) {
            sb_blend_mirror(mesh, &step->transform, step->tolerance,
                            sb_blend_joint_images(blend, skin, step->swaps_sides), step->flips);
        } else if (step->kind == SB_BLEND_ARRAY) {
            sb_affine onward = array_step(step, mesh);
            sb_blend_repeat(mesh, &onward, growth, step->tolerance);
        } else if (step->kind == SB_BLEND_SUBDIVIDE) {
            sb_blend_subdivide(mesh, step->smooth);
        } else {
            mesh->sharp_rad = step->tolerance;
        }
    }
}
