#include "simplay/watcher.h"

#include "simbake/base/os/building.h"
#include "simbake/base/os/os.h"

#define INTERVAL_S 0.2 // from the end of one round to the start of the next
#define SLICE_S 0.002  // of one call

typedef struct watched {
    const char *path;
    sb_file_info info;
} watched;

struct watcher {
    SB_ARRAY(watched) files;
    uint32_t next;
    double round_due_s;
    bool changing; // in this round
    bool edited;   // in an earlier one
};

watcher *watcher_new(sb_arena *arena, const sb_names *paths, int64_t since_ns) {
    watcher *w = SB_NEW(arena, watcher, 1);
    int64_t now_ns = sb_os_time_ns();
    for (uint32_t i = 0; i < paths->count; i++) {
        sb_file_info info = sb_os_stat(paths->at[i]);
        w->changing |= info.kind == SB_FILE_PLAIN && info.changed_ns > since_ns && info.changed_ns <= now_ns;
        SB_PUSH(arena, &w->files, (watched){sb_copy(arena, paths->at[i]), info});
    }
    return w;
}

static bool has_changed(watched *file) {
    sb_file_info before = file->info, now = file->info = sb_os_stat(file->path);
    return now.inode != before.inode || now.size != before.size || now.changed_ns != before.changed_ns;
}

bool watcher_poll(watcher *w) {
    double start_s = sb_os_now();
    if (start_s < w->round_due_s)
        return false;
    while (w->next < w->files.count) {
        w->changing |= has_changed(&w->files.at[w->next++]);
        if (w->next < w->files.count && sb_os_now() > start_s + SLICE_S)
            return false;
    }
    bool over = w->edited && !w->changing;
    *w = (watcher){w->files, .round_due_s = sb_os_now() + INTERVAL_S, .edited = w->changing};
    return over;
}
