// Writing a still as a text .x file.
#pragma once

#include "formats/export.h"

bool sb_x_write(sb_exporter *exporter);
