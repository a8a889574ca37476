// Each patch is a mesh of its own, in the object's space: OpenBVE misplaces the second of two sibling frames.
#include "formats/directx/write.h"

#include "formats/openbve/common/patches.h"

typedef struct printer {
    sb_bve_output output;
    sb_writer text;
    sb_map mesh_names;
} printer;

// ---- Lists: a count, then items with a comma after each but the last

static void begin_list(printer *p, uint32_t count) {
    sb_print(&p->text, " %u;\n", count);
}

static void end_item(printer *p, uint32_t index, uint32_t count) {
    sb_put_text(&p->text, index + 1 < count ? ";,\n" : ";;\n");
}

static void print_item(printer *p, const double *numbers, size_t size, uint32_t index, uint32_t count) {
    sb_put_u8(&p->text, ' ');
    sb_put_decimals(&p->text, numbers, size, ";");
    end_item(p, index, count);
}

static uint32_t sides_of(const sb_bve_patch *patch) {
    return patch->material.double_sided ? 2 : 1;
}

// The backs of two-sided faces come after all the fronts, and add `back_offset` to their indices.
static void print_faces(printer *p, const sb_bve_patch *patch, double back_offset) {
    uint32_t fronts = patch->corners.count / 3, count = fronts * sides_of(patch);
    begin_list(p, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *c = &patch->corners.at[(size_t)(i < fronts ? i : i - fronts) * 3];
        const double front[] = {c[0], c[1], c[2]},
                     back[] = {c[0] + back_offset, c[2] + back_offset, c[1] + back_offset};
        sb_put_text(&p->text, " 3;");
        sb_put_decimals(&p->text, i < fronts ? front : back, 3, ",");
        end_item(p, i, count);
    }
}

// ---- A mesh's blocks

static void print_material(printer *p, const sb_bve_patch *patch, const char *texture) {
    const sb_material *m = &patch->material;
    uint32_t face_count = patch->corners.count / 3 * sides_of(patch);
    sb_print(&p->text, " MeshMaterialList {\n 1;\n %u;\n", face_count);
    for (uint32_t i = 0; i < face_count; i++)
        sb_put_text(&p->text, i + 1 < face_count ? " 0,\n" : " 0;;\n");
    sb_put_text(&p->text, " Material {\n  ");
    sb_put_decimals(&p->text, (double[]){m->color[0], m->color[1], m->color[2], m->color[3]}, 4, ";");
    sb_put_text(&p->text, ";;\n  5;\n  0;0;0;;\n  ");
    sb_put_vector(&p->text, sb_vec3_load(m->emissive), ";");
    sb_put_text(&p->text, ";;\n");
    if (texture)
        sb_print(&p->text, "  TextureFilename {\n   \"%s\";\n  }\n", sb_bve_from_main(&p->output, texture));
    sb_put_text(&p->text, " }\n }\n");
}

static void print_normals(printer *p, const sb_bve_patch *patch) {
    uint32_t fronts = patch->vertices.count, count = fronts * sides_of(patch);
    sb_put_text(&p->text, " MeshNormals {\n");
    begin_list(p, count);
    for (uint32_t i = 0; i < count; i++) {
        sb_vec3 n = sb_scale(patch->vertices.at[i < fronts ? i : i - fronts].normal, i < fronts ? 1 : -1);
        print_item(p, (double[]){n.x, n.y, n.z}, 3, i, count);
    }
    print_faces(p, patch, fronts);
    sb_put_text(&p->text, " }\n");
}

static void print_texture_coordinates(printer *p, const sb_bve_patch *patch) {
    sb_put_text(&p->text, " MeshTextureCoords {\n");
    begin_list(p, patch->vertices.count);
    for (uint32_t i = 0; i < patch->vertices.count; i++)
        print_item(p, patch->vertices.at[i].uv, 2, i, patch->vertices.count);
    sb_put_text(&p->text, " }\n");
}

static void print_vertex_colors(printer *p, const sb_bve_patch *patch) {
    sb_put_text(&p->text, " MeshVertexColors {\n");
    begin_list(p, patch->vertices.count);
    for (uint32_t i = 0; i < patch->vertices.count; i++) {
        sb_rgba c = patch->vertices.at[i].color;
        print_item(p, (double[]){i, c.r / 255.0F, c.g / 255.0F, c.b / 255.0F, c.a / 255.0F}, 5, i,
                   patch->vertices.count);
    }
    sb_put_text(&p->text, " }\n");
}

// ---- What the format cannot say

enum { U = 1, V = 2 };

static unsigned axes_outside_image(const sb_bve_patch *patch, const uint32_t *triangle) {
    unsigned axes = 0;
    for (size_t i = 0; i < 3; i++) {
        const double *uv = patch->vertices.at[triangle[i]].uv;
        axes |= (uv[0] < 0 || uv[0] > 1 ? U : 0U) | (uv[1] < 0 || uv[1] > 1 ? V : 0U);
    }
    return axes;
}

// OpenBVE repeats a texture on the axes where its first face leaves the image, so the face that leaves it on the most
// of the wanted axes goes first.
static void settle_wrap(printer *p, sb_bve_patch *patch) {
    uint32_t *corners = patch->corners.at, telling = 0, triangle[3];
    unsigned wanted = (patch->material.clamp_u ? 0U : U) | (patch->material.clamp_v ? 0U : V), used = 0, told = 0;
    for (uint32_t i = 0; i < patch->corners.count; i += 3) {
        unsigned axes = axes_outside_image(patch, &corners[i]);
        used |= axes;
        if ((axes & wanted) != told && (axes & wanted & told) == told) {
            told = axes & wanted;
            telling = i;
        }
    }
    memcpy(triangle, &corners[telling], sizeof triangle);
    memmove(corners + 3, corners, telling * sizeof *corners);
    memcpy(corners, triangle, sizeof triangle);
    if (used & ~wanted || told != (used & wanted))
        SB_BVE_LOSE(&p->output, SB_DIAG_APPROXIMATED, patch->node, "wrap mode",
                    ".x cannot say whether a texture repeats, and OpenBVE may guess wrongly here; CSV can say it");
}

static void report_losses(printer *p, const sb_bve_patch *patch) {
    const sb_material *m = &patch->material;
    if (m->alpha_mode == SB_ALPHA_ADD)
        SB_BVE_LOSE(&p->output, SB_DIAG_APPROXIMATED, patch->node, "additive blending",
                    ".x has no additive blending; the faces glow, and are blended by their brightness");
    if (m->glow_half_distance_m > 0)
        SB_BVE_LOSE(&p->output, SB_DIAG_DROPPED, patch->node, "glow", "in .x nothing fades with distance");
    if (m->night_image != SB_NONE && m->night_image != m->image)
        SB_BVE_LOSE(&p->output, SB_DIAG_DROPPED, patch->node, "night texture", ".x has no night textures");
}

// A glow with no texture gets what sb_picture_make_glow() does to texels, and shines whatever the light.
static void blend_as_glow(sb_material *m) {
    float most = 0;
    for (size_t i = 0; i < 3; i++) {
        m->emissive[i] = fminf(m->emissive[i] + m->color[i], 1);
        most = fmaxf(most, m->emissive[i]);
    }
    for (size_t i = 0; i < 3; i++) {
        m->emissive[i] = most > 0 ? m->emissive[i] / most : 0;
        m->color[i] = m->emissive[i] == 1 ? m->color[i] : 0; // light adds nothing to a full emission
    }
    m->color[3] *= most;
}

static void print_patch(void *context, sb_bve_patch *patch) {
    printer *p = context;
    sb_arena *arena = p->output.arena;
    const char *texture = sb_bve_put_textures(&p->output, &patch->material, patch->node).day;
    report_losses(p, patch);
    if (patch->material.alpha_mode == SB_ALPHA_ADD && !texture)
        blend_as_glow(&patch->material);
    if (texture)
        settle_wrap(p, patch);

    const char *name = sb_plain_name(arena, sb_str_of(patch->node));
    name = sb_is_letter(name[0]) ? name : sb_sprintf(arena, "_%s", name);
    sb_print(&p->text, "\nMesh %s {\n", sb_unique_name(arena, &p->mesh_names, name));
    begin_list(p, patch->vertices.count);
    for (uint32_t i = 0; i < patch->vertices.count; i++) {
        sb_vec3 v = patch->vertices.at[i].position;
        print_item(p, (double[]){v.x, v.y, v.z}, 3, i, patch->vertices.count);
    }
    print_faces(p, patch, 0);
    print_material(p, patch, texture);
    print_normals(p, patch);
    if (texture)
        print_texture_coordinates(p, patch);
    if (patch->has_colors)
        print_vertex_colors(p, patch);
    sb_put_text(&p->text, "}\n");
}

bool sb_x_write(sb_exporter *exporter) {
    if (!sb_export_afford_every_copy(exporter))
        return false;
    printer p = {sb_bve_output_of(exporter), {.arena = exporter->arena}, {.arena = exporter->arena}};
    p.output.black_is_key = p.output.only_blends = true;
    sb_bve_pieces pieces = sb_bve_pieces_of_still(&p.output);
    sb_put_text(&p.text, "xof 0303txt 0032\n\nHeader {\n 1;\n 0;\n 1;\n}\n");
    sb_bve_each_patch(&p.output, &pieces, print_patch, &p);
    sb_export_main(exporter, p.text.bytes);
    return true;
}
