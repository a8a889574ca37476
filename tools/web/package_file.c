// A package whose bytes the page supplies. A read fails while they are on their way from a server.
#include "simplay/package_file.h"

#include "simbake/world.h"
#include "web/web.h"

// clang-format off
EM_JS(bool, page_read, (double offset, size_t size, void *buffer), { return Module["read"](offset, size, buffer); })
// clang-format on

static bool read_range(void *context, uint64_t offset, size_t size, void *buffer) {
    (void)context;
    return page_read((double)offset, size, buffer);
}

static void close_package(void *package) {
    sb_package_close(package);
}

sb_package *read_package(sb_arena *arena, const char *path, sb_diags *diags) {
    sb_source source = {.size = (uint64_t)web.package_bytes, .read = read_range};
    sb_package *package = sb_package_open_source(&source, path, diags);
    sb_defer(arena, close_package, package);
    return package;
}
