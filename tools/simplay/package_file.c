#include "simplay/package_file.h"

#include "simbake/base/files.h"
#include "simbake/base/os/os.h"
#include "simbake/world.h"

#include <SDL.h>

typedef struct package_file {
    const char *path;
    sb_file_info info;
} package_file;

// The file is not kept open, or on Windows no build could replace it. Once one has, reads fail until the player
// reloads.
static bool read_range(void *context, uint64_t offset, size_t size, void *buffer) {
    const package_file *file = context;
    SDL_RWops *in = SDL_RWFromFile(file->path, "rb");
    if (!in)
        return false;
    bool whole = SDL_RWseek(in, (Sint64)offset, RW_SEEK_SET) >= 0 && SDL_RWread(in, buffer, 1, size) == size;
    SDL_RWclose(in);
    sb_file_info now = sb_os_stat(file->path);
    return whole && now.inode == file->info.inode && now.size == file->info.size &&
           now.modified_ns == file->info.modified_ns;
}

static void close_package(void *package) {
    sb_package_close(package);
}

sb_package *read_package(sb_arena *arena, const char *path, sb_diags *diags) {
    package_file *file = SB_NEW(arena, package_file, 1);
    *file = (package_file){.path = sb_copy(arena, path), .info = sb_os_stat(path)};
    sb_source source = {.size = file->info.size, .read = read_range, .context = file};
    if (file->info.kind != SB_FILE_PLAIN || !read_range(file, 0, 1, &(char){0})) { // a whole read tells why
        sb_files files = sb_files_on(arena, NULL);
        sb_bytes bytes;
        if (!sb_files_read(&files, arena, path, &bytes, diags, SB_ERROR, sb_in_file(path)))
            return NULL;
        source = (sb_source){.size = bytes.count, .bytes = bytes.at};
    }
    sb_package *package = sb_package_open_source(&source, path, diags);
    sb_defer(arena, close_package, package);
    return package;
}
