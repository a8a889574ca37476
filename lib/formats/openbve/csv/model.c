#include "formats/openbve/csv/model.h"

// ---- Building

void sb_csv_begin_builder(sb_csv_model *model) {
    SB_PUSH(model->arena, &model->builders,
            (sb_csv_builder){
                .first_point = model->polygons.points.count,
                .first_face = model->polygons.faces.count,
                .first_edit = model->edits.count,
                .material = sb_material_default(),
                .paint.color = {255, 255, 255, 255},
            });
}

void sb_csv_add_vertex(sb_csv_model *model, sb_vec3 position, sb_vec3 normal) {
    sb_bve_corner corner = {SB_PUSH(model->arena, &model->polygons.points, (sb_bve_point){position}), SB_NONE};
    if (normal.x != 0 || normal.y != 0 || normal.z != 0)
        corner.normal = sb_bve_add_normal(model->arena, &model->polygons, sb_unit_or(normal, (sb_vec3){0}));
    SB_PUSH(model->arena, &model->written, corner);
}

void sb_csv_add_face(sb_csv_model *model, uint32_t corner_count, bool two_sided) {
    sb_bve_polygons *polygons = &model->polygons;
    SB_PUSH(model->arena, &polygons->faces, (sb_bve_face){polygons->corners.count - corner_count, corner_count});
    SB_PUSH(model->arena, &model->looks, (sb_csv_look){SB_LAST(model->builders).paint, two_sided});
}

static void add_generated_corner(sb_csv_model *model, uint32_t point, uint32_t normal) {
    SB_PUSH(model->arena, &model->polygons.corners, (sb_bve_corner){point, normal});
}

static void add_generated_face(sb_csv_model *model, uint32_t corner_count) {
    sb_csv_add_face(model, corner_count, false);
    SB_LAST(model->looks).generated = true;
}

// Later commands address the vertices of a cube or a cylinder, so their order is part of the format.
void sb_csv_add_cube(sb_csv_model *model, sb_vec3 half) {
    static const sb_vec3 signs[] = {{1, 1, -1}, {1, -1, -1}, {-1, -1, -1}, {-1, 1, -1},
                                    {1, 1, 1},  {1, -1, 1},  {-1, -1, 1},  {-1, 1, 1}};
    static const uint8_t quads[][4] = {{0, 1, 2, 3}, {0, 4, 5, 1}, {0, 3, 7, 4},
                                       {6, 5, 4, 7}, {6, 7, 3, 2}, {6, 2, 1, 5}};
    uint32_t first = model->polygons.points.count;
    for (const sb_vec3 *sign = signs; sign < signs + SB_COUNT(signs); sign++)
        sb_csv_add_vertex(model, (sb_vec3){sign->x * half.x, sign->y * half.y, sign->z * half.z}, (sb_vec3){0});
    for (size_t quad = 0; quad < SB_COUNT(quads); quad++) {
        for (size_t i = 0; i < 4; i++)
            add_generated_corner(model, first + quads[quad][i], SB_NONE);
        add_generated_face(model, 4);
    }
}

static sb_vec3 spoke(uint32_t side, uint32_t sides) {
    double angle = 2 * SB_PI * side / sides;
    return (sb_vec3){cos(angle), 0, sin(angle)};
}

static sb_vec3 along(sb_vec3 direction, double radius, double y) {
    return (sb_vec3){radius * direction.x, y, radius * direction.z};
}

static void add_cap(sb_csv_model *model, uint32_t first, uint32_t sides, bool top) {
    for (uint32_t i = 0; i < sides; i++)
        add_generated_corner(model, first + (top ? 2 * (sides - 1 - i) : 2 * i + 1), SB_NONE);
    add_generated_face(model, sides);
}

void sb_csv_add_cylinder(sb_csv_model *model, uint32_t sides, double top_radius, double bottom_radius, double height) {
    uint32_t first = model->polygons.points.count;
    double top = fabs(top_radius), bottom = fabs(bottom_radius);
    double slope = height != 0 ? atan((bottom - top) / height) : 0;
    double outward = height < 0 ? -cos(slope) : cos(slope), upward = sin(slope);
    uint32_t normals = model->polygons.normals.count;
    for (uint32_t i = 0; i < sides; i++) {
        uint32_t next = (i + 1) % sides;
        sb_vec3 this_spoke = spoke(i, sides);
        sb_bve_add_normal(model->arena, &model->polygons, along(this_spoke, outward, upward));
        sb_csv_add_vertex(model, along(this_spoke, top, height / 2), (sb_vec3){0});
        sb_csv_add_vertex(model, along(this_spoke, bottom, -height / 2), (sb_vec3){0});
        add_generated_corner(model, first + 2 * next, normals + next);
        add_generated_corner(model, first + 2 * next + 1, normals + next);
        add_generated_corner(model, first + 2 * i + 1, normals + i);
        add_generated_corner(model, first + 2 * i, normals + i);
        add_generated_face(model, 4);
    }
    if (bottom_radius > 0)
        add_cap(model, first, sides, false);
    if (top_radius > 0)
        add_cap(model, first, sides, true);
}

static void add_edit(sb_csv_model *model, sb_csv_edit edit) {
    edit.point_count = model->polygons.points.count;
    edit.face_count = model->polygons.faces.count;
    SB_PUSH(model->arena, &model->edits, edit);
}

void sb_csv_transform_so_far(sb_csv_model *model, const sb_csv_transform *transform, bool all) {
    uint32_t index = SB_PUSH(model->arena, &model->transforms, *transform);
    add_edit(model, (sb_csv_edit){.kind = SB_CSV_TRANSFORM, .all = all, .transform = index});
}

void sb_csv_paint_so_far(sb_csv_model *model, sb_csv_edit_kind kind, sb_rgba color, bool all) {
    sb_csv_paint *to_come = &SB_LAST(model->builders).paint;
    if (all)
        *(kind == SB_CSV_COLOR ? &to_come->color : &to_come->emissive) = color;
    add_edit(model, (sb_csv_edit){.kind = kind, .all = all, .color = color});
}

// ---- Applying the edits

// The combined effect of the later edits that apply to some place in the file.
typedef struct effect {
    bool moves;
    sb_csv_transform transform;
    const sb_rgba *color, *emissive; // optional
} effect;

static void add_earlier_edit(effect *sum, const sb_csv_model *model, const sb_csv_edit *edit) {
    if (edit->kind != SB_CSV_TRANSFORM) {
        const sb_rgba **latest = edit->kind == SB_CSV_COLOR ? &sum->color : &sum->emissive;
        *latest = *latest ? *latest : &edit->color;
        return;
    }
    const sb_csv_transform *first = &model->transforms.at[edit->transform], *then = &sum->transform;
    sum->transform = !sum->moves ? *first
                                 : (sb_csv_transform){sb_affine_mul(&then->points, &first->points),
                                                      sb_affine_mul(&then->normals, &first->normals),
                                                      then->reverses != first->reverses};
    sum->moves = true;
}

static void reverse(sb_bve_corner *corners, uint32_t count) {
    for (uint32_t i = 0; i < count / 2; i++) {
        sb_bve_corner swapped = corners[i];
        corners[i] = corners[count - 1 - i];
        corners[count - 1 - i] = swapped;
    }
}

// Adds the transformed normal as a new one, since a face that was added after the transform may share the old.
static uint32_t turned_normal(sb_csv_model *model, uint32_t index, const sb_affine *turn) {
    sb_vec3 normal = sb_affine_vector(turn, sb_vec3_load(model->polygons.normals.at[index].xyz));
    return sb_bve_add_normal(model->arena, &model->polygons, normal);
}

static void finish_face(sb_csv_model *model, uint32_t index, const effect *sum) {
    sb_csv_look *look = &model->looks.at[index];
    look->paint.color = sum->color ? *sum->color : look->paint.color;
    look->paint.emissive = sum->emissive ? *sum->emissive : look->paint.emissive;
    if (!sum->moves)
        return;
    const sb_bve_face *face = &model->polygons.faces.at[index];
    sb_bve_corner *corners = &model->polygons.corners.at[face->first_corner];
    for (uint32_t i = 0; i < face->corner_count; i++)
        if (corners[i].normal != SB_NONE)
            corners[i].normal = turned_normal(model, corners[i].normal, &sum->transform.normals);
    if (sum->transform.reverses)
        reverse(corners + look->generated, face->corner_count - look->generated);
}

// How many points and faces, from the start of the file, are still to be finished.
typedef struct progress {
    uint32_t points, faces;
} progress;

static void finish_down_to(sb_csv_model *model, progress *left, progress end, const effect *sum) {
    for (uint32_t i = end.points; sum->moves && i < left->points; i++) {
        sb_vec3 *position = &model->polygons.points.at[i].position;
        *position = sb_affine_point(&sum->transform.points, *position);
    }
    for (uint32_t i = end.faces; i < left->faces; i++)
        finish_face(model, i, sum);
    *left = end;
}

static void apply_edits(sb_csv_model *model) {
    progress left = {model->polygons.points.count, model->polygons.faces.count};
    effect on_all = {0};
    uint32_t edits_left = model->edits.count;
    for (uint32_t b = model->builders.count; b-- > 0;) {
        const sb_csv_builder *builder = &model->builders.at[b];
        effect on_builder = on_all;
        while (edits_left > builder->first_edit) {
            const sb_csv_edit *edit = &model->edits.at[--edits_left];
            finish_down_to(model, &left, (progress){edit->point_count, edit->face_count}, &on_builder);
            add_earlier_edit(&on_builder, model, edit);
            if (edit->all)
                add_earlier_edit(&on_all, model, edit);
        }
        finish_down_to(model, &left, (progress){builder->first_point, builder->first_face}, &on_builder);
    }
}

// ---- Materials

static uint32_t load_texture(sb_importer *importer, const sb_csv_builder *builder, const sb_csv_texture *texture) {
    return texture->path ? sb_import_image(importer, texture->path, builder->key, texture->where) : SB_NONE;
}

static sb_material shared_material(const sb_csv_model *model, sb_importer *importer, const sb_csv_builder *builder,
                                   uint32_t face_end) {
    sb_material material = builder->material;
    material.image = load_texture(importer, builder, &builder->day);
    material.night_image = material.image == SB_NONE ? SB_NONE : load_texture(importer, builder, &builder->night);
    material.crossfade &= material.night_image != SB_NONE && material.night_image != material.image;
    if (builder->wrap_given || material.image == SB_NONE)
        return material;
    material.clamp_u = material.clamp_v = true;
    for (uint32_t i = builder->first_face; i < face_end; i++)
        sb_bve_widen_wrap(&model->polygons, &model->polygons.faces.at[i], &material);
    return material;
}

static uint32_t add_material(sb_importer *importer, sb_material material, const sb_csv_look *look) {
    sb_rgba c = look->paint.color, e = look->paint.emissive;
    const float color[] = {c.r / 255.0F, c.g / 255.0F, c.b / 255.0F, c.a / 255.0F};
    const float emissive[] = {e.r / 255.0F, e.g / 255.0F, e.b / 255.0F};
    memcpy(material.color, color, sizeof color);
    memcpy(material.emissive, emissive, sizeof emissive);
    material.double_sided = look->two_sided;
    return sb_bve_add_material(importer, material);
}

static bool look_alike(const sb_csv_look *a, const sb_csv_look *b) {
    return a->two_sided == b->two_sided && memcmp(&a->paint, &b->paint, sizeof a->paint) == 0;
}

void sb_csv_finish(sb_csv_model *model, sb_importer *importer) {
    apply_edits(model);
    sb_bve_face *faces = model->polygons.faces.at;
    SB_EACH (const sb_csv_builder, builder, model->builders) {
        uint32_t end = builder == &SB_LAST(model->builders) ? model->looks.count : builder[1].first_face;
        if (builder->first_face == end)
            continue;
        sb_material shared = shared_material(model, importer, builder, end);
        for (uint32_t i = builder->first_face; i < end; i++) {
            const sb_csv_look *look = &model->looks.at[i];
            bool as_before = i > builder->first_face && look_alike(look, look - 1);
            faces[i].material = as_before ? faces[i - 1].material : add_material(importer, shared, look);
        }
    }
}
