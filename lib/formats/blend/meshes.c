// Meshes in both of Blender's layouts: polygons and loops from 2.63, and triangles and quads before.
#include "formats/blend/blend.h"

enum { SMOOTH = 1, AUTO_SMOOTH = 32, MAX_SLOTS = 32767 };
#define FARTHEST_UV 1e15

typedef struct reader {
    sb_blend *blend;
    sb_sdna_record object, source;
    sb_blend_style style;
    sb_blend_mesh *mesh;
    bool loops;
    sb_sdna_record faces, looks, corners, uvs, colors; // `looks` hold each face's image and mode
    sb_box box;
    sb_map surface_numbers, creases; // a crease is 0 to 255, by its two points
    SB_ARRAY(sb_blend_surface) surfaces;
} reader;

static const sb_blend_surface *surface_for(reader *r, sb_sdna_record face, sb_sdna_record look) {
    int64_t slots = sb_record_integer(r->source, "totcol");
    int64_t slot = (int64_t)sb_clamp(sb_record_number(face, "mat_nr"), 0, (double)SB_MAX(slots - 1, 0));
    const int64_t key[] = {slot, sb_record_place(sb_record_part(look, "tpage")).column, sb_record_integer(look, "mode"),
                           sb_record_integer(look, "transp")};
    uint32_t *number = sb_map_slot(&r->surface_numbers, SB_KEY(key));
    if (*number == SB_NONE) {
        sb_sdna_record material = sb_blend_material_in(r->blend, r->object, r->source, (uint32_t)slot);
        sb_blend_surface added = sb_blend_surface_of(r->blend, material, look, r->style);
        *number = SB_PUSH(r->mesh->arena, &r->surfaces, added);
        r->mesh->painted |= added.painted;
    }
    return &r->surfaces.at[*number];
}

static void read_creases(reader *r) {
    sb_sdna_record edges = sb_record_part(r->source, "medge");
    for (uint32_t i = 0; i < sb_record_count(edges) && sb_sdna_step(edges.file); i++) {
        sb_sdna_record edge = sb_record_item(edges, i);
        uint8_t crease = (uint8_t)sb_record_integer(edge, "crease");
        if (!crease)
            continue;
        uint32_t a = (uint32_t)sb_record_integer(edge, "v1"), b = (uint32_t)sb_record_integer(edge, "v2");
        const uint32_t key[] = {SB_MIN(a, b), SB_MAX(a, b)};
        sb_map_put(&r->creases, SB_KEY(key), crease);
    }
}

static void set_creases(const reader *r, const sb_blend_face *face) {
    for (uint32_t i = 0; i < face->count && r->creases.count; i++) {
        sb_blend_corner *corner = sb_blend_corner_of(r->mesh, face, i);
        uint32_t next = sb_blend_corner_of(r->mesh, face, i + 1)->point;
        const uint32_t key[] = {SB_MIN(corner->point, next), SB_MAX(corner->point, next)};
        uint32_t crease = sb_map_get(&r->creases, SB_KEY(key));
        corner->crease = crease == SB_NONE ? 0 : (float)crease / 255;
    }
}

// The old layout swaps red and blue, and so did loops before Blender 2.62.1.
static void read_color(const reader *r, sb_sdna_record color, float rgb[3]) {
    bool swapped = !r->loops || sb_blend_is_before(color, 262, 1);
    const char *const channels[] = {swapped ? "b" : "r", "g", swapped ? "r" : "b"};
    for (size_t i = 0; i < SB_COUNT(channels); i++)
        rgb[i] = color.type ? (uint8_t)sb_record_integer(color, channels[i]) : 255;
}

// A generated coordinate runs from 0 to 1 across the mesh.
static double generated(const reader *r, uint32_t point, uint32_t axis) {
    double low = axis ? r->box.min.y : r->box.min.x, high = axis ? r->box.max.y : r->box.max.x;
    return high > low ? (sb_blend_row(r->mesh, point)[axis] - low) / (high - low) : 0.5;
}

static sb_blend_corner corner_of(const reader *r, uint32_t face, uint32_t loop, uint32_t point,
                                 const sb_blend_surface *surface) {
    sb_blend_corner corner = {.point = point};
    sb_sdna_record uv = sb_record_item(r->uvs, r->loops ? loop : face);
    read_color(r, surface->painted ? sb_record_item(r->colors, loop) : (sb_sdna_record){0},
               corner.values + SB_BLEND_COLOR);
    for (uint32_t i = 0; (uv.type || surface->generated) && i < 2; i++) {
        double x = surface->generated ? generated(r, point, i)
                                      : sb_record_number_at(uv, "uv", r->loops ? i : loop % 4 * 2 + i);
        x = x * surface->uv_scale[i] + surface->uv_offset[i];
        corner.values[SB_BLEND_UV + i] = (float)sb_clamp(i ? 1 - x : x, -FARTHEST_UV, FARTHEST_UV);
    }
    return corner;
}

// Returns false if the face refers to something that does not exist. Each loop belongs to one polygon.
static bool add_face(reader *r, uint32_t index) {
    static const char *const names[] = {"v1", "v2", "v3", "v4"};
    sb_blend_mesh *mesh = r->mesh;
    sb_sdna_record record = sb_record_item(r->faces, index);
    int64_t first = r->loops ? sb_record_integer(record, "loopstart") : (int64_t)index * 4;
    int64_t count = r->loops ? sb_record_integer(record, "totloop") : sb_record_integer(record, "v4") ? 4 : 3;
    if (!record.type || first < 0 || count < 0 ||
        (r->loops && SB_MAX(first, mesh->corners.count) + count > sb_record_count(r->corners)))
        return false;
    if (count < 3)
        return true;
    const sb_blend_surface *surface = surface_for(r, record, sb_record_item(r->looks, index));
    sb_blend_face face = {.first = mesh->corners.count,
                          .count = (uint32_t)count,
                          .material = surface->material,
                          .smooth = sb_record_integer(record, "flag") & SMOOTH};
    for (uint32_t i = 0, loop = (uint32_t)first; i < count; i++, loop++) {
        int64_t point =
            r->loops ? sb_record_integer(sb_record_item(r->corners, loop), "v") : sb_record_integer(record, names[i]);
        if (point < 0 || point >= sb_blend_point_count(mesh))
            return false;
        SB_PUSH(mesh->arena, &mesh->corners, corner_of(r, index, loop, (uint32_t)point, surface));
    }
    set_creases(r, &face);
    SB_PUSH(mesh->arena, &mesh->faces, face);
    return true;
}

static void read_faces(sb_blend *blend, sb_sdna_record object, sb_sdna_record source, sb_blend_style style,
                       bool creased, sb_blend_mesh *mesh) {
    bool loops = sb_record_integer(source, "totpoly") > 0;
    reader r = {.blend = blend,
                .object = object,
                .source = source,
                .style = style,
                .mesh = mesh,
                .loops = loops,
                .faces = sb_record_part(source, loops ? "mpoly" : "mface"),
                .looks = sb_record_part(source, loops ? "mtpoly" : "mtface"),
                .corners = sb_record_part(source, "mloop"),
                .uvs = sb_record_part(source, loops ? "mloopuv" : "mtface"),
                .colors = sb_record_part(source, loops ? "mloopcol" : "mcol"),
                .box = sb_blend_mesh_box(mesh),
                .surface_numbers.arena = mesh->arena,
                .creases.arena = mesh->arena};
    r.style.has_uvs = r.uvs.type;
    r.style.has_colors = r.colors.type;
    if (creased)
        read_creases(&r);
    int64_t count = sb_record_integer(source, loops ? "totpoly" : "totface");
    for (uint32_t i = 0; i < count && !blend->failed && sb_sdna_step(source.file); i++)
        if (!add_face(&r, i))
            blend->failed = !sb_import_refuse(blend->importer, SB_DIAG_DAMAGED, sb_record_place(source),
                                              "face %u of the mesh '%.200s' is missing, or refers to what is not there",
                                              i, sb_blend_name(source));
    if (sb_record_integer(source, "flag") & AUTO_SMOOTH && !sb_blend_is_before(source, 271, 0))
        mesh->sharp_rad = sb_record_number(source, "smoothresh");
}

// ---- Looks

const char *sb_blend_add_look(sb_blend *blend, sb_sdna_record source, const sb_blend_mesh *mesh,
                              const sb_records *shapes) {
    if (!mesh->faces.count || blend->failed)
        return NULL;
    sb_scene *scene = blend->importer->scene;
    const char *name =
        sb_unique_name(blend->arena, &blend->mesh_names, sb_blend_plain_name(blend, sb_blend_name(source)));
    sb_mesh made = sb_blend_triangles(scene->arena, mesh, &blend->cutting_steps);
    made.name = sb_copy(scene->arena, name);
    SB_EACH (sb_stream, stream, made.streams)
        if (shapes && stream->attribute == SB_ATTRIBUTE_MORPH_POSITION)
            stream->name = sb_copy(scene->arena, sb_record_text(shapes->at[stream->set], "name"));
    sb_brick_looks_add(&blend->looks, scene, name, SB_PUSH(scene->arena, &scene->meshes, made), SB_NONE);
    return name;
}

// Objects share a look if they agree in all of this.
static sb_str key_of(sb_blend *blend, const sb_blend_object *object, sb_sdna_record mesh, sb_blend_style style,
                     const sb_blend_modifiers *steps) {
    sb_writer key = {.arena = blend->arena};
    const void *records[] = {mesh.at, object->skin.bones.count ? object->record.at : NULL};
    sb_put(&key, records, sizeof records);
    sb_put(&key, &style, sizeof style);
    for (uint32_t slot = 0; slot < SB_MIN(sb_record_integer(mesh, "totcol"), MAX_SLOTS); slot++) {
        sb_sdna_record material = sb_blend_material_in(blend, object->record, mesh, slot);
        sb_put(&key, &material.at, sizeof material.at);
    }
    SB_EACH (const sb_blend_modifier, step, *steps)
        sb_put(&key, step, sizeof *step);
    return sb_str_of_bytes(key.bytes);
}

const char *sb_blend_look(sb_blend *blend, const sb_blend_object *object, sb_sdna_record source) {
    if (!source.type)
        return NULL;
    sb_blend_modifiers steps = sb_blend_modifiers_of(blend, object->record);
    sb_blend_style style = {.white = sb_blend_animated_material(blend, object->record, source).type,
                            .unlit = blend->scenes.at[object->scene].is_flat};
    uint32_t *number = sb_map_slot(&blend->meshes, key_of(blend, object, source, style, &steps));
    if (*number == SB_NONE) {
        sb_blend_mesh mesh = {.arena = sb_arena_child(blend->arena)};
        sb_records shapes = sb_blend_shapes_of(source);
        sb_blend_read_points(blend, object, source, &shapes, &mesh);
        read_faces(blend, object->record, source, style, steps.count, &mesh);
        if (mesh.faces.count && !blend->failed)
            sb_blend_modify(blend, object->record, &steps, &object->skin, &mesh);
        const char *name = sb_blend_add_look(blend, source, &mesh, &shapes);
        *number = SB_PUSH(blend->arena, &blend->look_names, name);
        sb_arena_free(mesh.arena);
    }
    return blend->look_names.at[*number];
}
