// The camera's initial place: framing the whole model or a part of it, or at a seat that the model offers.
#pragma once

#include "simbake/common/player_flags.h"
#include "simplay/render/camera.h"

// Sets the target and distance so that what is shown of `node` and below just fills the picture from the camera's
// angles. The camera then travels with that node; SB_NONE is the whole model.
void frame_node(sb_arena *arena, camera *cam, sb_world *world, uint32_t node, double aspect);

// The seats are the views of all the model's placements, in order. Returns false for an index past the last.
bool take_seat(camera *cam, const sb_model *model, uint32_t index);

// The camera that the flags ask for. Returns false, with the reason in `diags`, if they name what is not there, or
// if the meshes to be framed cannot be loaded.
bool frame_as_asked(sb_arena *arena, camera *cam, sb_world *world, const camera_options *asked, double aspect,
                    sb_diags *diags);
