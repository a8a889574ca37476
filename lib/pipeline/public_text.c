#include "pipeline/public_text.h"

#include "base/bytes.h"
#include "base/path.h"
#include "io/tree.h"

#include <stdlib.h>

static void add_if_private(sb_private_folders *folders, const char *path) {
    if (!sb_path_below("", path) && path[sb_path_root_size(path)])
        SB_PUSH(folders->arena, &folders->paths, path);
}

static int longest_first(const void *a, const void *b) {
    size_t x = strlen(*(const char *const *)a), y = strlen(*(const char *const *)b);
    return (x < y) - (x > y);
}

sb_private_folders sb_private_folders_of(sb_arena *arena, const sb_pipeline *pipeline) {
    sb_private_folders folders = {.arena = arena};
    SB_EACH (const sb_pipeline_source, source, pipeline->sources)
        add_if_private(&folders, source->root.path);
    SB_EACH (const sb_root, root, pipeline->search)
        add_if_private(&folders, root->path);
    SB_EACH (const sb_step, step, pipeline->steps)
        add_if_private(&folders, sb_path_folder(arena, step->to));
    if (folders.paths.count)
        qsort(folders.paths.at, folders.paths.count, sizeof *folders.paths.at, longest_first);
    return folders;
}

// What follows the private folder that the text begins with, or NULL.
static const char *after_private_folder(const sb_private_folders *folders, const char *text) {
    for (uint32_t i = 0; i < folders->paths.count; i++) {
        size_t size = strlen(folders->paths.at[i]);
        if (strncmp(text, folders->paths.at[i], size) == 0 && text[size] == '/')
            return text + size + 1;
    }
    return NULL;
}

const char *sb_public_path(const sb_private_folders *folders, const char *path) {
    const char *rest = after_private_folder(folders, path);
    return rest ? rest : sb_path_is_absolute(path) ? sb_sprintf(folders->arena, ".../%s", sb_path_name(path)) : path;
}

// The end of the quotation that opens just before `text`. An apostrophe within a name is followed by a letter.
static const char *end_of_quotation(const char *text) {
    const char *end = text;
    while (*end && (*end != text[-1] || sb_is_letter(end[1])))
        end++;
    return end;
}

// The advice that ends a refusal is left out: it names the folder to which a link really leads.
static const char *public_message(const sb_private_folders *folders, const char *message) {
    sb_writer out = {.arena = folders->arena};
    const char *advice = strstr(message, "; " SB_HOW_TO_ALLOW);
    for (const char *at = message; *at && at != advice;) {
        bool is_quoted = at > message && (at[-1] == '\'' || at[-1] == '"');
        const char *rest = at == message || is_quoted || at[-1] == ' ' ? after_private_folder(folders, at) : NULL;
        if (rest) {
            at = rest;
        } else if (is_quoted && sb_path_is_absolute(at) && at[1] != at[-1]) {
            const char *end = end_of_quotation(at);
            sb_put_text(&out, sb_public_path(folders, sb_str_copy(folders->arena, sb_str_between(at, end))));
            at = end;
        } else {
            sb_put_u8(&out, (uint8_t)*at++);
        }
    }
    return sb_writer_text(&out);
}

sb_diag sb_public_diag(const sb_private_folders *folders, const sb_diag *diag) {
    sb_diag shown = *diag;
    shown.where.file = diag->where.file ? sb_public_path(folders, diag->where.file) : NULL;
    shown.message = public_message(folders, diag->message);
    shown.node = diag->node ? public_message(folders, diag->node) : NULL;
    return shown;
}
