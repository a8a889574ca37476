#include "simplay/os/fonts.h"

#include <fontconfig/fontconfig.h>

struct font_finder {
    FcConfig *config;
    FcFontSet *fonts; // best first; NULL if fontconfig has no configuration or no fonts
};

static void free_finder(void *object) {
    const font_finder *finder = object;
    if (finder->fonts)
        FcFontSetDestroy(finder->fonts);
    if (finder->config)
        FcConfigDestroy(finder->config);
}

font_finder *font_finder_new(sb_arena *arena) {
    font_finder *finder = SB_NEW(arena, font_finder, 1);
    sb_defer(arena, free_finder, finder);
    finder->config = FcInitLoadConfigAndFonts();
    FcPattern *wanted = finder->config ? FcNameParse((const FcChar8 *)"sans-serif:scalable=true") : NULL;
    if (wanted) {
        FcResult result;
        FcConfigSubstitute(finder->config, wanted, FcMatchPattern);
        FcDefaultSubstitute(wanted);
        finder->fonts = FcFontSort(finder->config, wanted, FcTrue, NULL, &result);
        FcPatternDestroy(wanted);
    }
    return finder;
}

sb_names font_finder_files(sb_arena *arena, const font_finder *finder, uint32_t character) {
    sb_names files = {0};
    for (int i = 0; finder->fonts && i < finder->fonts->nfont; i++) {
        FcCharSet *characters;
        FcChar8 *file;
        if (FcPatternGetCharSet(finder->fonts->fonts[i], FC_CHARSET, 0, &characters) == FcResultMatch &&
            FcCharSetHasChar(characters, character) &&
            FcPatternGetString(finder->fonts->fonts[i], FC_FILE, 0, &file) == FcResultMatch)
            SB_PUSH(arena, &files, (const char *)file);
    }
    return files;
}
