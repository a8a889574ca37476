#include "formats/openbve/common/timetable.h"

#include "formats/format.h"

uint32_t sb_bve_timetable_image(sb_importer *importer, sb_location where) {
    const char *given = sb_option_get(importer->options, "timetable");
    if (!given) {
        sb_note(importer->diags, SB_DIAG_UNSUPPORTED, where,
                "a route's timetable goes on this object; give one with --option timetable=IMAGE");
        return SB_NONE;
    }
    const sb_disk *disk = importer->files->disk;
    if (disk->kind(disk, given) == SB_FILE_PLAIN)
        return sb_import_image(importer, given, (sb_image){0}, where);
    sb_fail(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(given), "cannot find the timetable's image");
    return SB_NONE;
}
