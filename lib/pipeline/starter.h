// A first pipeline file for an add-on, from what a survey of it found.
#pragma once

#include "pipeline/survey.h"

// `root` is the one path that was surveyed, and `base` the folder that the file will be in; both exist.
// Returns no bytes if there is no asset.
sb_bytes sb_starter_write(sb_survey *survey, const char *root, const char *base);
