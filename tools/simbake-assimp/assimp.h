// The only code that sees Assimp; formats/helper/protocol.h says how this program is called.
//
// It edits Assimp's scenes in place with memory of its own, so it never lets Assimp free one. The process is
// short-lived.
#pragma once

#include "base/bytes.h"

#include <assimp/scene.h>

// Each prints its reason on failure, and returns the exit status.
int read_to_glb(sb_arena *arena, const char *in, const char *out, char **side_files);
int write_from_glb(sb_arena *arena, const char *in, const char *out, const char *format);
int decompress_draco(sb_arena *arena, const char *in, const char *out);

// The value of one of the scene's metadata, or NULL if it has none of that key and type.
const void *find_metadata(const struct aiScene *scene, const char *key, aiMetadataType type);

int fail(const char *reason);
void set_string(struct aiString *string, const char *text);
// The file name in a material's property, or NULL if it is not a texture's.
const char *texture_name(const struct aiMaterialProperty *property);
void set_text(sb_arena *arena, struct aiMaterialProperty *property, const char *name);
