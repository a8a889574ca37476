#include "formats/openbve/common/csv_print.h"

typedef struct printer {
    sb_bve_output *output;
    sb_bve_csv_style style;
    sb_writer text;
} printer;

static void begin(printer *p, const char *csv, const char *b3d) {
    sb_put_text(&p->text, p->style.b3d ? b3d : csv);
    sb_put_u8(&p->text, p->style.b3d ? ' ' : ',');
}

static void print_line(printer *p, const char *csv, const char *b3d, const double *numbers, size_t count) {
    begin(p, csv, b3d);
    sb_put_decimals(&p->text, numbers, count, ",");
    sb_put_u8(&p->text, '\n');
}

static void begin_builder(printer *p) {
    sb_put_text(&p->text, p->style.b3d ? "[MeshBuilder]\n" : "CreateMeshBuilder\n");
}

// ---- Geometry

static void print_geometry(printer *p, const sb_bve_patch *patch) {
    SB_EACH (const sb_bve_vertex, v, patch->vertices)
        print_line(p, "AddVertex", "Vertex",
                   (double[]){v->position.x, v->position.y, v->position.z, v->normal.x, v->normal.y, v->normal.z}, 6);
    bool two_sided = patch->material.double_sided;
    for (uint32_t i = 0; i < patch->corners.count;) {
        const uint32_t *c = &patch->corners.at[i];
        bool is_quad = i + 3 < patch->corners.count && c[3] == c[0] && c[4] == c[2];
        print_line(p, two_sided ? "AddFace2" : "AddFace", two_sided ? "Face2" : "Face",
                   (double[]){c[0], c[1], c[2], is_quad ? c[5] : 0}, is_quad ? 4 : 3);
        i += is_quad ? 6 : 3;
    }
}

// ---- Materials

static void mix_in_vertex_colors(printer *p, sb_bve_patch *patch) {
    double sums[4] = {0};
    bool varies = false;
    SB_EACH (const sb_bve_vertex, v, patch->vertices) {
        varies |= memcmp(&v->color, &patch->vertices.at->color, sizeof v->color) != 0;
        sums[0] += v->color.r;
        sums[1] += v->color.g;
        sums[2] += v->color.b;
        sums[3] += v->color.a;
    }
    for (size_t i = 0; i < 4; i++)
        patch->material.color[i] *= (float)(sums[i] / 255 / patch->vertices.count);
    if (varies)
        SB_BVE_LOSE(p->output, SB_DIAG_APPROXIMATED, patch->node, "vertex colours",
                    "CSV and B3D have no vertex colours; their mean is used");
}

// Colour commands follow the faces, since OpenBVE 1.13 colours only the faces that it has already read.
static void print_colors(printer *p, const sb_material *m) {
    double color[4], emissive[3];
    for (size_t i = 0; i < 4; i++)
        color[i] = rint(m->color[i] * 255.0);
    for (size_t i = 0; i < 3; i++)
        emissive[i] = rint(m->emissive[i] * 255.0);
    color[3] = SB_MAX(color[3], 1); // in a route, 0 means opaque
    if (color[0] + color[1] + color[2] + color[3] < 4 * 255)
        print_line(p, "SetColor", "Color", color, color[3] < 255 ? 4 : 3);
    if (emissive[0] + emissive[1] + emissive[2] > 0)
        print_line(p, "SetEmissiveColor", "EmissiveColor", emissive, 3);
}

static void print_blending(printer *p, const sb_bve_patch *patch) {
    enum { FARTHEST_GLOW_M = 4095 };
    const sb_material *m = &patch->material;
    if (m->alpha_mode != SB_ALPHA_ADD && m->glow_half_distance_m <= 0)
        return;
    begin(p, "SetBlendMode", "BlendMode");
    sb_put_text(&p->text, m->alpha_mode == SB_ALPHA_ADD ? "Additive" : "Normal");
    if (m->glow_half_distance_m > 0) {
        int half_distance = (int)rint(sb_clamp(m->glow_half_distance_m, 1, FARTHEST_GLOW_M));
        unsigned exponent = m->glow_exponent <= 2 ? 2 : 4;
        sb_print(&p->text, ",%d,DivideExponent%u", half_distance, exponent);
        if ((float)half_distance != m->glow_half_distance_m || exponent != m->glow_exponent)
            SB_BVE_LOSE(p->output, SB_DIAG_APPROXIMATED, patch->node, "glow",
                        "the glow gets the nearest that OpenBVE has: %d m and an exponent of %u", half_distance,
                        exponent);
    }
    sb_put_u8(&p->text, '\n');
}

static void print_path(printer *p, const char *file) {
    sb_put_text(&p->text, p->style.in_folder ? file : sb_bve_from_main(p->output, file));
}

static void print_texture(printer *p, const sb_bve_patch *patch) {
    const sb_material *m = &patch->material;
    sb_bve_textures textures = sb_bve_put_textures(p->output, m, patch->node);
    if (!textures.day)
        return;
    begin(p, "LoadTexture", "Load");
    print_path(p, textures.day);
    if (textures.night) {
        sb_put_u8(&p->text, ',');
        print_path(p, textures.night);
    }
    sb_put_u8(&p->text, '\n');
    if (textures.key)
        print_line(p, "SetDecalTransparentColor", "Transparent",
                   (double[]){textures.key->r, textures.key->g, textures.key->b}, 3);
    if (textures.night && m->crossfade) {
        begin(p, "EnableCrossfading", "Crossfading");
        sb_put_text(&p->text, "true\n");
    }
    begin(p, "SetWrapMode", "WrapMode");
    sb_print(&p->text, "%s%s\n", m->clamp_u ? "Clamp" : "Repeat", m->clamp_v ? "Clamp" : "Repeat");
    for (uint32_t i = 0; i < patch->vertices.count; i++)
        print_line(p, "SetTextureCoordinates", "Coordinates",
                   (double[]){i, patch->vertices.at[i].uv[0], patch->vertices.at[i].uv[1]}, 3);
}

static void print_patch(void *context, sb_bve_patch *patch) {
    printer *p = context;
    if (patch->has_colors)
        mix_in_vertex_colors(p, patch);
    sb_print(&p->text, "%s; %s\n", p->text.bytes.count ? "\n" : "",
             sb_plain_name(p->output->arena, sb_str_of(patch->node)));
    begin_builder(p);
    print_geometry(p, patch);
    print_colors(p, &patch->material);
    print_blending(p, patch);
    print_texture(p, patch);
}

sb_bytes sb_bve_print_csv(sb_bve_output *output, const sb_bve_pieces *pieces, sb_bve_csv_style style) {
    printer p = {output, style, {.arena = output->arena}};
    sb_bve_each_patch(output, pieces, print_patch, &p);
    if (!p.text.bytes.count) // without a builder, OpenBVE takes the file for a route
        begin_builder(&p);
    return p.text.bytes;
}
