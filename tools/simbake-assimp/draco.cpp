#include "draco.h"

#include <draco/compression/decode.h>

// glTF's number for the type, or 0 if it has none.
static uint32_t component_type(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8: return 5120;
    case draco::DT_UINT8: return 5121;
    case draco::DT_INT16: return 5122;
    case draco::DT_UINT16: return 5123;
    case draco::DT_UINT32: return 5125;
    case draco::DT_FLOAT32: return 5126;
    default: return 0;
    }
}

static void put_attribute(const draco::PointAttribute &attribute, uint32_t points, draco_sink *put, void *context) {
    uint32_t size = attribute.num_components() * draco::DataTypeLength(attribute.data_type());
    const uint32_t head[] = {attribute.unique_id(), component_type(attribute.data_type()), attribute.num_components(),
                             size};
    put(context, head, sizeof head);
    for (draco::PointIndex point(0); point < points; ++point)
        put(context, attribute.GetAddressOfMappedIndex(point), size);
}

bool decode_draco_mesh(const void *data, size_t size, draco_sink *put, void *context) {
    draco::DecoderBuffer buffer;
    buffer.Init(static_cast<const char *>(data), size);
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok())
        return false;
    const draco::Mesh &mesh = *decoded.value();
    const uint32_t head[] = {mesh.num_points(), mesh.num_faces(), static_cast<uint32_t>(mesh.num_attributes())};
    put(context, head, sizeof head);
    for (draco::FaceIndex f(0); f < mesh.num_faces(); ++f) {
        const uint32_t corners[] = {mesh.face(f)[0].value(), mesh.face(f)[1].value(), mesh.face(f)[2].value()};
        put(context, corners, sizeof corners);
    }
    for (int i = 0; i < mesh.num_attributes(); i++)
        put_attribute(*mesh.attribute(i), mesh.num_points(), put, context);
    return true;
}
