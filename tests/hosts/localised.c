// A host that takes its user's locale, as GTK and Qt programs do, and then converts:  localised IN OUT [INPUT]
// It prints one half and a capital i in that locale, before and after, to show that the libraries leave it as it was.
#include "simbake/simbake.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>

static void show_locale(void) {
    printf("%.1f %d\n", 0.5, toupper('i'));
}

int main(int argc, char **argv) {
    if (argc < 3 || !setlocale(LC_ALL, ""))
        return 2;
    show_locale();
    sb_diags *diags = sb_diags_new();
    sb_setting input = {argv[3], 1};
    sb_options options = {.settings = &input, .setting_count = argc > 3, .has_duration = true, .duration_s = 1.25};
    bool done = sb_convert(argv[1], argv[2], &options, NULL, diags);
    for (uint32_t i = 0; i < sb_diags_count(diags); i++) {
        char line[512];
        sb_diag_format(sb_diags_get(diags, i), line, sizeof line);
        fprintf(stderr, "%s\n", line);
    }
    sb_diags_free(diags);
    show_locale();
    return !done;
}
