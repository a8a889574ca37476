// How a train's inputs reach its cars.
//
// To a car, `speed` is its own and `speed[k]` that of car k. To the train, `speed[k]` is that of car k and `speed` that
// of every car which has none of its own.
#pragma once

#include "formats/openbve/train/consist.h"

// The asset, or if it has views a copy that has none.
uint32_t sb_without_views(sb_scene *scene, uint32_t asset);

// Adapts an asset to this train: the result has no views of its own, turns its parts as the simulator does if it is
// reversed, and can read any car's inputs. The original is not changed.
uint32_t sb_wiring_adapt(sb_scene *scene, const sb_consist *consist, uint32_t asset, bool reversed);

// Binds the inputs of a placement that belongs to car number `car`.
void sb_wiring_connect(sb_builder *train, const sb_consist *consist, uint32_t placement, uint32_t car);

// Gives a finished train or cab what `train.dat` says of its handles, and ties `brakeNotchLinear` to them.
void sb_wiring_set_handles(sb_scene *scene, uint32_t train, const sb_train_dat *dat);
