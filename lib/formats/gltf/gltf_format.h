// glTF 2.0, as .glb and .gltf. docs/gltf.md describes what is written and read.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_gltf;
