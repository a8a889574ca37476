#include "formats/empty.h"

static bool shows_nothing(const sb_asset *asset) {
    SB_EACH (const sb_node, node, asset->nodes)
        if (node->mesh != SB_NONE)
            return false;
    return !asset->placements.count && !asset->emitters.count && !asset->views.count;
}

// Whether the reader has skipped lines of this very file that it cannot make out, and has named none that it knows.
static bool has_only_skipped_lines(const sb_importer *importer, const char *path, uint32_t first_diag) {
    static const sb_code codes[] = {SB_DIAG_SYNTAX, SB_DIAG_UNKNOWN_COMMAND, SB_DIAG_UNKNOWN_SECTION, SB_DIAG_MISPLACED,
                                    SB_DIAG_CUT_SHORT};
    bool skipped = false;
    for (uint32_t i = first_diag; i < sb_diags_count(importer->diags); i++) {
        const sb_diag *diag = sb_diags_get(importer->diags, i);
        if (sb_diag_is(diag, SB_DIAG_UNSUPPORTED) || sb_diag_is(diag, SB_DIAG_MISSING_FILE))
            return false;
        for (size_t c = 0; c < SB_COUNT(codes); c++)
            skipped |= sb_diag_is(diag, codes[c]) && diag->where.file && strcmp(diag->where.file, path) == 0;
    }
    return skipped;
}

typedef enum content { HAS_TEXT, BLANK, ZEROED } content;

static content content_of(sb_importer *importer, const char *path) {
    static const char blanks[] = " \t\r\n\x1A\xEF\xBB\xBF\xFF\xFE"; // with the bytes of the byte order marks
    const sb_disk *disk = importer->files->disk;
    if (disk->kind(disk, path) != SB_FILE_PLAIN)
        return HAS_TEXT;
    sb_arena *scratch = sb_arena_child(importer->arena);
    sb_bytes bytes;
    content found = disk->read(disk, scratch, path, &bytes) ? HAS_TEXT : BLANK;
    for (uint32_t i = 0; found != HAS_TEXT && i < bytes.count; i++)
        found = !bytes.at[i] ? ZEROED : strchr(blanks, bytes.at[i]) ? found : HAS_TEXT;
    sb_arena_free(scratch);
    return found;
}

bool sb_import_has_read_something(sb_importer *importer, const char *path, uint32_t asset, uint32_t first_diag) {
    const sb_asset *read = &importer->scene->assets.at[asset];
    if (!shows_nothing(read))
        return true;
    content found = content_of(importer, path);
    if (found == ZEROED)
        return sb_import_refuse(importer, SB_DIAG_DAMAGED, sb_in_file(path), "this file holds only zero bytes");
    // In some formats an empty file is the usual way to show nothing, and their readers do not object to one.
    bool is_named = importer->open_files.count > 1, objected = false;
    for (uint32_t i = first_diag; i < sb_diags_count(importer->diags); i++)
        objected |= sb_diags_get(importer->diags, i)->severity != SB_NOTE;
    if (found == BLANK)
        return is_named || !objected ||
               sb_import_refuse(importer, SB_DIAG_CUT_SHORT, sb_in_file(path), "this file is empty");
    return read->drivers.count || read->machines.count || read->metadata.count ||
           !has_only_skipped_lines(importer, path, first_diag) ||
           sb_import_refuse(importer, SB_DIAG_SYNTAX, sb_in_file(path), "nothing in this file could be read");
}
