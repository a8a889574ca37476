#include "formats/maszyna/sound_kinds.h"

#include "base/arena.h"

#define HORN(name)                                                                                                     \
    { "Horn/" name "Start", "Horn/" name "Loop|Horn/" name, "Horn/" name "End|Horn/" name "Release" }
#define RUNNING_VOLUME "min[0.36 * abs[speed], 1]"
#define SHOE_VOLUME "min[brakeCylinder / 400000, 1] * min[abs[speed], 1]"

const sb_mz_sound_kind sb_mz_sound_kinds[] = {
    {"horn1", HORN("Primary"), "primaryKlaxon", SB_MZ_LASTING},
    {"horn2", HORN("Secondary"), "secondaryKlaxon", SB_MZ_LASTING},
    {"horn3", HORN("Music"), "musicKlaxon", SB_MZ_LASTING},
    {"compressor", {"Compressor/Attack", "Compressor/Loop", "Compressor/Release"}, "compressor", SB_MZ_LASTING},
    {"engine", {NULL, "Others/Noise"}, "1", SB_MZ_STEADY, .is_only_read = true},
    {"battery", {NULL, "Others/Noise"}, "1", SB_MZ_STEADY},
    {"dooropen", {NULL, "Door/OpenLeft"}, "leftDoorsTarget", SB_MZ_ONCE},
    {"dooropen", {NULL, "Door/OpenRight"}, "rightDoorsTarget", SB_MZ_ONCE},
    {"doorclose", {NULL, "Door/CloseLeft"}, "!leftDoorsTarget", SB_MZ_ONCE},
    {"doorclose", {NULL, "Door/CloseRight"}, "!rightDoorsTarget", SB_MZ_ONCE},
    {"emergencybrake", {NULL, "Brake/Emergency"}, "emergencyBrake", SB_MZ_ONCE},
    {"unbrake", {NULL, "Brake/BcReleaseFull|Brake/BcRelease"}, "!(brakeNotch | emergencyBrake)", SB_MZ_ONCE},
    {"brakesound", {NULL, "Others/Shoe"}, SHOE_VOLUME, SB_MZ_STEADY, .is_only_read = true},
    {"tractionmotor", {NULL, "Motor/0"}, "min[abs[accelerationMotor], 1]", SB_MZ_RUNNING, .is_only_read = true},
    {"ctrl", {NULL, "MasterController/Up"}, "powerNotch", SB_MZ_ONCE, true},
    {"ctrl", {NULL, "MasterController/Down"}, "!powerNotch", SB_MZ_ONCE, true},
    {"reverserkey", {NULL, "Reverser/On"}, "reverserNotch", SB_MZ_ONCE, true},
    {"reverserkey", {NULL, "Reverser/Off"}, "!reverserNotch", SB_MZ_ONCE, true},
    {"runningnoise", {NULL, "Run/0|Run/1|Run/2|Run/3"}, RUNNING_VOLUME, SB_MZ_RUNNING, true},
    {"outernoise", {NULL, "Run/0|Run/1|Run/2|Run/3"}, RUNNING_VOLUME, SB_MZ_RUNNING},
};
const size_t sb_mz_sound_kind_count = SB_COUNT(sb_mz_sound_kinds);

const char *const sb_mz_sound_phase_keys[SB_MZ_SOUND_PHASES] = {"soundbegin", "soundmain", "soundend"};
