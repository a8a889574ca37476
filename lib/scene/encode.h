// Encodes records as bytes by their schema: the reverse of sb_decode(). The runtime does not use it.
#pragma once

#include "scene/schema.h"

void sb_encode(sb_writer *out, const sb_schema *schema, const void *record, sb_blob_store *store);
