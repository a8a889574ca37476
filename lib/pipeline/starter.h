// A first pipeline file for an add-on, from what a scan of it found.
#pragma once

#include "pipeline/scan.h"

typedef struct sb_starter {
    sb_bytes text;
    uint32_t assets;          // that it converts
    uint32_t unreadable;      // assets that it leaves out
    sb_names zips;            // that it makes for the simulator, from the file's folder
    const char *used_outside; // the first file beyond the add-on's folder that an asset uses, or NULL
    const char *wider_root;   // then the nearest folder that holds all such files too
    bool is_apart;            // the file's folder does not grant the add-on's, so a build needs --search
} sb_starter;

// `root` is the one path that was scanned, and `file` is where the text will be saved, in a folder that exists.
sb_starter sb_starter_make(const sb_scan *scan, const char *root, const char *file);
