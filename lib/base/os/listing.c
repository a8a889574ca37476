#include "base/os/os.h"

#include <stdlib.h>

static int by_name(const void *a, const void *b) {
    return strcmp(((const sb_folder_entry *)a)->name, ((const sb_folder_entry *)b)->name);
}

void sb_folder_entries_sort(sb_folder_entries *entries) {
    if (entries->count)
        qsort(entries->at, entries->count, sizeof *entries->at, by_name);
}

const char *sb_os_list(sb_arena *arena, const char *folder, sb_names *names) {
    sb_folder_entries entries;
    const char *error = sb_os_survey(arena, folder, &entries);
    *names = (sb_names){0};
    SB_EACH (const sb_folder_entry, entry, entries)
        SB_PUSH(arena, names, entry->name);
    sb_names_sort(names);
    return error;
}
