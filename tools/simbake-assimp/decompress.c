// The command `draco`.
#include "simbake-assimp/assimp.h"

#include "base/os/os.h"
#include "base/outputs.h"
#include "formats/helper/protocol.h"
#include "simbake-assimp/draco.h"

#ifdef SB_WITH_DRACO

static void append(void *out, const void *bytes, size_t size) {
    sb_put(out, bytes, size);
}

int decompress_draco(sb_arena *arena, const char *in, const char *out) {
    sb_bytes file;
    const char *error = sb_os_read(arena, in, &file);
    if (error)
        return fail(error);
    sb_writer meshes = {.arena = arena};
    for (sb_reader rest = sb_reader_of(file); sb_reader_left(&rest);) {
        uint32_t size = sb_take_u32(&rest);
        const uint8_t *data = sb_take(&rest, size, 1);
        if (!data)
            return fail("its input is cut short");
        if (!decode_draco_mesh(data, size, append, &meshes))
            sb_put(&meshes, (const uint32_t[3]){0}, sizeof(uint32_t[3]));
    }
    return sb_write_file(arena, out, meshes.bytes, NULL) ? SB_ASSIMP_DONE : fail("it cannot pass the meshes on");
}

#else

int decompress_draco(sb_arena *arena, const char *in, const char *out) {
    (void)arena, (void)in, (void)out;
    return fail("this build has no decoder");
}

#endif
