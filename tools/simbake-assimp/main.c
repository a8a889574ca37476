#include "simbake-assimp/assimp.h"

#include "common/terminal.h"
#include "formats/helper/protocol.h"

#include <stdio.h>
#include <stdlib.h>

int fail(const char *reason) {
    fputs(reason && *reason ? reason : "it gives no reason", stdout);
    return SB_ASSIMP_FAILED;
}

void set_string(struct aiString *string, const char *text) {
    snprintf(string->data, sizeof string->data, "%s", text);
    string->length = (uint32_t)strlen(string->data);
}

// A string in a property is an aiString, cut short after its terminator.
const char *texture_name(const struct aiMaterialProperty *property) {
    bool is_file = strcmp(property->mKey.data, _AI_MATKEY_TEXTURE_BASE) == 0 && property->mType == aiPTI_String;
    return is_file ? property->mData + offsetof(struct aiString, data) : NULL;
}

void set_text(sb_arena *arena, struct aiMaterialProperty *property, const char *name) {
    struct aiString *string = SB_NEW(arena, struct aiString, 1);
    set_string(string, name);
    property->mData = (char *)string;
    property->mDataLength = (unsigned)offsetof(struct aiString, data) + string->length + 1;
}

static int dispatch(sb_arena *arena, sb_diags *diags, char **arguments) {
    (void)diags;
    size_t count = 0;
    while (arguments[count])
        count++;
    if (count >= 3 && count % 2 == 1 && strcmp(arguments[0], "read") == 0)
        return read_to_glb(arena, arguments[1], arguments[2], arguments + 3);
    if (count == 4 && strcmp(arguments[0], "write") == 0)
        return write_from_glb(arena, arguments[1], arguments[2], arguments[3]);
    if (count == 3 && strcmp(arguments[0], "draco") == 0)
        return decompress_draco(arena, arguments[1], arguments[2]);
    return fail(SB_ASSIMP_HELPER " is run by simbake; use `simbake convert`\n");
}

int main(int argc, char **argv) {
    (void)argc;
    _Exit(run_program(argv, dispatch)); // Assimp's destructors must not meet our memory
}
