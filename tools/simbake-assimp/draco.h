// Draco's decoder, which has only a C++ interface, for C.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void draco_sink(void *context, const void *bytes, size_t size);

// Sends one mesh to `put`, as protocol.h lays it out. Returns false, having sent nothing, if it does not decode.
bool decode_draco_mesh(const void *data, size_t size, draco_sink *put, void *context);

#ifdef __cplusplus
}
#endif
