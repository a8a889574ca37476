// One libFuzzer target for every reader. An input's first line names a file below tests/data, and the rest stands in
// for that file, among its real neighbours. The name `scene` means an encoded scene: a package, past its checksums.
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
