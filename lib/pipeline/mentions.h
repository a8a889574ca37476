// The files that text with no reader may name, such as a plugin's settings or a game's scripts. Every word in it is a
// candidate.
#pragma once

#include "base/files.h"

#define SB_MEDIA "png jpg jpeg bmp gif tga dds webp tif tiff ace wav ogg flac mp3"

typedef SB_ARRAY(sb_str) sb_mentions;

bool sb_read_if_text(const sb_disk *disk, sb_arena *scratch, const char *path, sb_str *text);
// Replaces `names` with the words of the line that could name a file or a folder.
void sb_mentions_in_line(sb_arena *scratch, sb_str line, sb_mentions *names);
// Adds those of a whole file, if it is text.
void sb_mentions_add(sb_map *mentioned, const sb_disk *disk, const char *path);
bool sb_is_mentioned(const sb_map *mentioned, sb_files *files, const char *path);
