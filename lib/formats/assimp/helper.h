// Assimp can crash or hang on a bad file, so it runs in a program of its own, and trades GLB files with us:
//
//     simbake-assimp read IN OUT.glb [NAME FILE]...   FILE stands for the side file NAME, or is empty if there is none
//     simbake-assimp write IN.glb OUT FORMAT          side files go beside OUT
//
// It opens no file but those. Its standard output is one line: a reason, or the name of a side file.
#pragma once

#define SB_ASSIMP_HELPER "simbake-assimp"

enum {
    SB_ASSIMP_DONE = 0,
    SB_ASSIMP_FAILED = 1,
    SB_ASSIMP_WANTS_FILE = 3, // run it again with that NAME
};
