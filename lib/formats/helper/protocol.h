// Assimp and Draco can crash or hang on a bad file, so they run in a program of their own, which trades files with us:
//
//     simbake-assimp read IN OUT.glb [NAME FILE]...   FILE stands for the side file NAME, or is empty if there is none
//     simbake-assimp write IN.glb OUT FORMAT          side files go beside OUT
//     simbake-assimp draco IN OUT                     decodes meshes
//
// It opens no file but those. Its standard output is a reason, or the name of a side file; or, once it is done, a line
// for each thing that it left out.
//
// For `draco`, every number is a uint32_t. IN has the size and the bytes of each mesh. OUT has for each its counts of
// points, triangles and attributes, which are 0 if it does not decode; the triangles' corners; and for each attribute
// its id, glTF's component type, its width, the bytes for one point, and its values.
#pragma once

#define SB_ASSIMP_HELPER "simbake-assimp"

// In an .mtl file that the helper is given, a texture's name is its scale and offset, and then its path as an escaped
// URL, each with this before it: `;4;2;0;0;stone%2Fslab.png`. Assimp would drop the numbers, and misplace the path.
#define SB_ASSIMP_MTL_SEPARATOR ';'

enum {
    SB_ASSIMP_DONE = 0,
    SB_ASSIMP_FAILED = 1,
    SB_ASSIMP_WANTS_FILE = 3, // run it again with that NAME
};
