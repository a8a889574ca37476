#include "formats/openbve/train/cab.h"

#include "base/path.h"
#include "formats/driver_seat.h"
#include "formats/openbve/common/obj.h"
#include "formats/openbve/common/paths.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/common/train_dat.h"
#include "formats/openbve/train/formulas.h"
#include "formats/openbve/train/panel.h"
#include "formats/openbve/train/touch.h"
#include "formats/openbve/train/wiring.h"

const char *const sb_cab_names[] = {"panel.xml",  "panel.animated.xml", "panel.animated",
                                    "panel2.cfg", "panel.cfg",          NULL};

// ---- <PanelAnimated>: a 3D cab, of animated objects

typedef struct cab_reader {
    sb_importer *importer;
    const char *folder;
    sb_builder builder;
    sb_map names;
} cab_reader;

static void add_include(cab_reader *r, uint32_t parent, const sb_cfg *include) {
    sb_importer *importer = r->importer;
    sb_str name = sb_cfg_text(include, "FileName");
    const char *path = sb_bve_find(importer, sb_path_join(importer->arena, r->folder, "train.dat"), name);
    if (!path)
        sb_warn(importer->diags, SB_DIAG_MISSING_FILE, include->where, "cannot find '%.*s'; it is left out",
                SB_FMT(name));
    uint32_t asset = path ? sb_bve_import_object(importer, path, include->where) : SB_NONE;
    if (asset == SB_NONE)
        return;
    const char *part = sb_unique_name(importer->arena, &r->names, importer->scene->assets.at[asset].name);
    sb_add_placement(&r->builder, part, sb_add_node(&r->builder, part, parent),
                     sb_without_views(importer->scene, asset));
}

// Its `Size` counts from the middle to each side.
static void add_touch(cab_reader *r, uint32_t parent, const sb_cfg *touch) {
    sb_diags *diags = r->importer->diags;
    uint32_t node = sb_add_node(&r->builder, sb_unique_name(r->importer->arena, &r->names, "touch"), parent);
    r->builder.asset.nodes.at[node].rest.origin = sb_bve_flip(sb_cfg_vector(diags, touch, "Position", 3, (sb_vec3){0}));
    sb_vec3 size = sb_cfg_vector(diags, touch, "Size", 3, (sb_vec3){0});
    sb_box area = {.min = size, .max = size};
    sb_box_add(&area, sb_scale(size, -1));
    sb_touch_add(&r->builder, diags, touch, node, area);
}

static void add_parts(cab_reader *r, uint32_t parent, const sb_cfg *element) {
    sb_diags *diags = r->importer->diags;
    SB_EACH (const sb_cfg, child, element->children) {
        if (sb_cfg_is(child, "Include"))
            add_include(r, parent, child);
        else if (sb_cfg_is(child, "Touch"))
            add_touch(r, parent, child);
        else if (sb_cfg_is(child, "Group") && parent == SB_NONE)
            add_parts(r, sb_train_add_screen(&r->builder, parent, sb_cfg_number(diags, child, "Number", 0)), child);
        else if (!sb_cfg_is(child, "Number"))
            sb_warn(diags, SB_DIAG_UNKNOWN_SECTION, child->where, "unknown element <%.*s>", SB_FMT(child->name));
    }
}

static uint32_t read_animated_panel(sb_importer *importer, const char *folder, const sb_cfg *panel, sb_vec3 eye) {
    cab_reader r = {.importer = importer,
                    .folder = folder,
                    .builder = sb_builder_begin(importer->scene, "panel"),
                    .names = {.arena = importer->arena, .ignore_case = true}};
    add_parts(&r, SB_NONE, panel);
    if (!r.builder.asset.placements.count) {
        sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, panel->where, "this panel shows nothing");
        return SB_NONE;
    }
    sb_add_driver_view(&r.builder, SB_NONE, eye);
    r.builder.asset.interior = true;
    return sb_builder_finish(&r.builder);
}

// ---- Files

static uint32_t read_xml(sb_importer *importer, const char *folder, const char *path, const sb_train_dat *dat) {
    sb_bytes bytes;
    if (!sb_import_bytes(importer, importer->arena, path, &bytes))
        return SB_NONE;
    sb_xml_options options = {.warn_only = importer->open_files.count > 1};
    const sb_xml *root = sb_xml_parse(importer->arena, path, bytes, options, importer->diags);
    if (!root)
        return SB_NONE;
    sb_cfg file = sb_cfg_of_xml(importer->arena, root);
    const sb_cfg *animated = sb_cfg_child(&file, "PanelAnimated"), *flat = sb_cfg_child(&file, "Panel");
    if (animated)
        return read_animated_panel(importer, folder, animated, dat->eye);
    if (flat)
        return sb_panel2_read(importer, folder, flat);
    sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, root->where,
                     "there is no <Panel> or <PanelAnimated> in this file");
    return SB_NONE;
}

static uint32_t read_cfg(sb_importer *importer, const char *folder, const char *path, const sb_train_dat *dat) {
    sb_cfg file;
    if (!sb_cfg_read(importer, path, &file))
        return SB_NONE;
    bool is_bve2 = sb_str_is_nocase(sb_str_of(sb_path_name(path)), "panel.cfg") && !sb_cfg_child(&file, "This");
    return is_bve2 ? sb_panel_cfg_read(importer, folder, &file, dat->power_notches)
                   : sb_panel2_read(importer, folder, &file);
}

uint32_t sb_cab_read_panel(sb_importer *importer, const char *folder, const char *path) {
    sb_train_dat dat;
    sb_train_dat_read(importer, folder, &dat);
    uint32_t cab = (sb_has_extension(path, "xml") ? read_xml : read_cfg)(importer, folder, path, &dat);
    if (cab != SB_NONE)
        sb_wiring_set_handles(importer->scene, cab, &dat);
    return cab;
}

static uint32_t read_part(sb_importer *importer, const char *path, const void *folder) {
    return sb_cab_read_panel(importer, folder, path);
}

uint32_t sb_cab_import(sb_importer *importer, const char *folder, const char *path, sb_location where) {
    const sb_part_reader panel = {.name = "openbve.panel", .read = read_part, .context = folder};
    return sb_has_extension(path, "cfg xml") ? sb_import_part(importer, &panel, path, where)
                                             : sb_bve_import_object(importer, path, where);
}
