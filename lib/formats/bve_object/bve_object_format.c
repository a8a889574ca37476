#include "formats/bve_object/bve_object_format.h"

#include "formats/bve_object/commands.h"

static const sb_format_option options[] = {
    {"bve-hacks", "off|on", "Repair objects made for BVE Trainsim, as OpenBVE does in a route"},
    {0},
};

const sb_format sb_format_bve_object = {
    .name = "bve-object",
    .title = "OpenBVE static object",
    .extensions = "csv b3d",
    .read = sb_csv_read,
    .options = options,
};
