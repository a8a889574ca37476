#include "formats/driver_seat.h"

#include "builder/formula_text.h"

void sb_add_driver_view(sb_builder *builder, uint32_t parent, sb_vec3 eye) {
    // Simulators start level, and the driver then looks down at the desk. This shows both the desk and the line.
    const double down_rad = 12 * SB_DEGREE, fov_y_rad = 60 * SB_DEGREE;
    uint32_t node = sb_add_node(builder, "driver_eye", parent);
    builder->asset.nodes.at[node].rest =
        (sb_affine){{-1, 0, 0}, {0, cos(down_rad), sin(down_rad)}, {0, sin(down_rad), -cos(down_rad)}, eye};
    SB_PUSH(builder->arena, &builder->asset.views, (sb_view){"driver", node, fov_y_rad});
}

void sb_show_cab_or_outside(sb_builder *builder, const char *seated, uint32_t cab, const sb_indices *outside) {
    // These have no range, since a sweep through them would show nothing. With no camera all three are 0.
    static const sb_signal camera[] = {
        {.name = "cameraXDistance", .unit = "m", .measure = SB_MEASURE_RIGHT},
        {.name = "cameraYDistance", .unit = "m", .measure = SB_MEASURE_UP},
        {.name = "cameraZDistance", .unit = "m", .measure = SB_MEASURE_FORWARD},
    };
    for (size_t i = 0; i < SB_COUNT(camera); i++)
        sb_declare(builder, camera[i]);
    SB_EACH (const uint32_t, node, *outside)
        sb_add_driver(builder, *node, SB_CHANNEL_VISIBLE, (sb_vec3){0}, sb_formula_of(builder, "!(%s)", seated));
    if (cab != SB_NONE)
        sb_add_driver(builder, cab, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                      sb_formula_of(builder, "%s | !(cameraXDistance | cameraYDistance | cameraZDistance)", seated));
}
