#include "formats/openbve/csv/csv_format.h"

#include "formats/openbve/common/csv_print.h"
#include "formats/openbve/common/signal_textures.h"
#include "formats/openbve/csv/commands.h"

static bool write_object(sb_exporter *exporter) {
    if (!sb_export_afford_every_copy(exporter))
        return false;
    sb_bve_output output = sb_bve_output_of(exporter);
    sb_bve_pieces pieces = sb_bve_pieces_of_still(&output);
    sb_bve_csv_style style = {.b3d = sb_has_extension(exporter->path, "b3d")};
    sb_export_main(exporter, sb_bve_print_csv(&output, &pieces, style));
    return true;
}

static const sb_format_option options[] = {
    {"bve-hacks", "off|on", "Repair objects made for BVE Trainsim, as OpenBVE does in a route"},
    {0},
};

const sb_format sb_format_bve_object = {
    .name = "bve-object",
    .title = "OpenBVE static object",
    .extensions = "csv b3d",
    .read = sb_csv_read,
    .write = write_object,
    .bake = SB_BAKE_STILL,
    .shading = SB_SHADING_NIGHT,
    .options = options,
    .implies_file = sb_bve_is_signal_texture,
};
