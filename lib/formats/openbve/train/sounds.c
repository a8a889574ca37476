#include "formats/openbve/train/sounds.h"

#include "base/path.h"
#include "builder/formula_build.h"
#include "formats/openbve/train/formulas.h"
#include "formats/train_sounds.h"
#include "sound/sound.h"

enum { RUN_SOUNDS = 64 }; // the kinds of track that are looked for

// Where a sound is, and so which cars have it. The radii are the simulator's.
typedef enum source { UNDER_CAR, UNDER_POWERED_CAR, LEFT_SIDE, RIGHT_SIDE, UNDER_CAB, DESK, NOSE } source;

typedef enum trigger {
    LOOPS,  // with the formula as its volume
    BEGINS, // it plays once when the formula becomes true
    RISES,  // it plays once when the formula, a whole number, has grown and `condition` holds
    FALLS,  // the same when it has shrunk
} trigger;

typedef struct cue {
    const char *section, *key;
    const char *stems; // optional
    source source;
    trigger trigger;
    const char *formula;
    const char *condition; // optional
} cue;

#define BRAKE "brakeNotchLinear"
#define FULL_BRAKE "brakeNotchesLinear - 1"

static const cue cues[] = {
    {"Others", "Noise", "Loop", UNDER_POWERED_CAR, LOOPS, "1"},
    {"Compressor", "Attack", "CpStart", UNDER_POWERED_CAR, BEGINS, "compressor"},
    {"Compressor", "Loop", "CpLoop", UNDER_POWERED_CAR, LOOPS, "compressor"},
    {"Compressor", "Release", "CpEnd", UNDER_POWERED_CAR, BEGINS, "!compressor"},

    {"Door", "OpenLeft", "DoorOpnL|DoorOpn", LEFT_SIDE, BEGINS, "leftDoorsTarget"},
    {"Door", "CloseLeft", "DoorClsL|DoorCls", LEFT_SIDE, BEGINS, "!leftDoorsTarget"},
    {"Door", "OpenRight", "DoorOpnR|DoorOpn", RIGHT_SIDE, BEGINS, "rightDoorsTarget"},
    {"Door", "CloseRight", "DoorClsR|DoorCls", RIGHT_SIDE, BEGINS, "!rightDoorsTarget"},

    {"Brake", "BcReleaseHigh", "AirHigh", UNDER_CAB, FALLS, BRAKE, BRAKE " > 0 & " BRAKE " + 1 >= " FULL_BRAKE},
    {"Brake", "BcRelease", "Air", UNDER_CAB, FALLS, BRAKE, BRAKE " > 0 & " BRAKE " + 1 < " FULL_BRAKE},
    {"Brake", "BcReleaseFull", "AirZero", UNDER_CAB, BEGINS, "!" BRAKE},
    {"Brake", "BpDecomp", "Brake", UNDER_CAB, BEGINS, "hasAirBrake & brakeNotch > 1"},
    {"Brake", "Emergency", "EmrBrake", UNDER_CAB, BEGINS, "emergencyBrake"},
    {"Brake", "EmergencyRelease", NULL, UNDER_CAB, BEGINS, "!emergencyBrake"},

    {"BrakeHandle", "Apply|ApplyFast", NULL, DESK, RISES, BRAKE, "!emergencyBrake"},
    {"BrakeHandle", "Release|ReleaseFast", NULL, DESK, FALLS, BRAKE, BRAKE},
    {"BrakeHandle", "Min|Release", NULL, DESK, BEGINS, "!" BRAKE},
    {"BrakeHandle", "Max|Apply", NULL, DESK, BEGINS, "emergencyBrake"},
    {"MasterController", "Up|UpFast", NULL, DESK, RISES, "powerNotch", "powerNotch < powerNotches"},
    {"MasterController", "Down|DownFast", NULL, DESK, FALLS, "powerNotch", "powerNotch"},
    {"MasterController", "Min|Down", NULL, DESK, BEGINS, "!powerNotch"},
    {"MasterController", "Max|Up", NULL, DESK, BEGINS, "powerNotch >= powerNotches"},
    {"Reverser", "On", NULL, DESK, BEGINS, "reverserNotch"},
    {"Reverser", "Off", NULL, DESK, BEGINS, "!reverserNotch"},
    {"Breaker", "On", NULL, DESK, BEGINS, "reverserNotch & powerNotch & !" BRAKE},
    {"Breaker", "Off", NULL, DESK, BEGINS, "!(reverserNotch & powerNotch & !" BRAKE ")"},
    {"PilotLamp", "On", "Leave", DESK, BEGINS, "!doors"},
    {"PilotLamp", "Off", NULL, DESK, BEGINS, "doors"},
    {"Buzzer", "Correct", "Adjust", DESK, BEGINS, "stationAdjustAlarm"},
    {"Others", "Halt", "Halt", DESK, BEGINS, "passAlarm"},
};

typedef struct maker {
    sb_train_sounds *sounds;
    const sb_sounding_car *car;
    sb_builder builder;
    sb_map names;
} maker;

// ---- Emitters

static bool car_has(const sb_sounding_car *car, source where) {
    if (where == UNDER_POWERED_CAR)
        return car->has_motors || car->has_driver;
    return where < UNDER_CAB || car->has_driver;
}

static sb_vec3 position_of(const sb_sounding_car *car, source where) {
    switch (where) {
    case LEFT_SIDE: return (sb_vec3){1.3, 0, 0};
    case RIGHT_SIDE: return (sb_vec3){-1.3, 0, 0};
    case DESK: return sb_add(car->eye, (sb_vec3){0, 0, 1});
    case NOSE: return car->front;
    default: return (sb_vec3){0};
    }
}

// `sound` is the one that was last asked for.
static sb_train_sound described(maker *m, uint32_t sound, source where) {
    static const float radii_m[] = {
        [UNDER_CAR] = 10, [UNDER_POWERED_CAR] = 10, [LEFT_SIDE] = 5, [RIGHT_SIDE] = 5, [UNDER_CAB] = 5, [DESK] = 2,
        [NOSE] = 30};
    const char *stem = sb_str_copy(m->names.arena, sb_path_stem(m->builder.scene->sounds.at[sound].name));
    return (sb_train_sound){.sound = sound,
                            .key = m->sounds->files.latest,
                            .name = sb_unique_name(m->names.arena, &m->names, stem),
                            .parent = SB_NONE,
                            .position = position_of(m->car, where),
                            .radius_m = radii_m[where]};
}

static void add_loop(maker *m, uint32_t sound, source where, sb_formula volume, sb_formula pitch) {
    sb_train_sound own = described(m, sound, where);
    sb_add_looping_sound(&m->builder, &own, volume, pitch);
}

static void add_single(maker *m, uint32_t sound, source where, sb_formula state) {
    sb_train_sound own = described(m, sound, where);
    sb_add_single_sound(&m->builder, &own, state);
}

static uint32_t sound_of(maker *m, const cue *c) {
    return car_has(m->car, c->source) ? sb_sound_files_get(&m->sounds->files, c->section, c->key, c->stems) : SB_NONE;
}

static void add_cue(maker *m, const cue *c) {
    uint32_t sound = sound_of(m, c);
    if (sound == SB_NONE)
        return;
    sb_builder *b = &m->builder;
    if (c->trigger == LOOPS)
        add_loop(m, sound, c->source, sb_train_formula(b, "%s", c->formula), (sb_formula){0});
    else if (c->trigger == BEGINS)
        add_single(m, sound, c->source, sb_train_formula(b, "(%s) != 0", c->formula));
    else // the state's thousandths, which rounding drops, remember the last number
        add_single(m, sound, c->source,
                   sb_train_formula(b, "(round[%s] %c round[1000 * (value - round[value])] & (%s)) + round[%s] / 1000",
                                    c->formula, c->trigger == RISES ? '>' : '<', c->condition, c->formula));
}

// ---- Sounds with rules of their own

// A horn with a start or an end sounds while it is held. Without them it sounds once, unless it is the music horn.
static void add_horn(maker *m, const char *name, unsigned number, const char *stems) {
    sb_arena *arena = m->names.arena;
    const char *held = sb_sprintf(arena, "(%sKlaxon | klaxon == %u)", name, number);
    cue start = {"Horn", sb_sprintf(arena, "%sStart", name), NULL, NOSE, BEGINS, held};
    cue end = {
        "Horn", sb_sprintf(arena, "%sEnd|%sRelease", name, name), NULL, NOSE, BEGINS, sb_sprintf(arena, "!%s", held)};
    bool loops = number == 3 || sound_of(m, &start) != SB_NONE || sound_of(m, &end) != SB_NONE;
    add_cue(m, &start);
    add_cue(m, &(cue){"Horn", sb_sprintf(arena, "%s|%sLoop", name, name), stems, NOSE, loops ? LOOPS : BEGINS, held});
    add_cue(m, &end);
}

// There is one for each kind of track, recorded at 90 km/h. The input `runSound` picks one; the first is its default.
static void add_running(maker *m) {
    uint32_t count = 0;
    for (int32_t i = 0; i < RUN_SOUNDS; i++)
        count += sb_sound_files_numbered(&m->sounds->files, "Run", i) != SB_NONE;
    sb_builder *b = &m->builder;
    for (int32_t i = 0; i < RUN_SOUNDS; i++) {
        uint32_t sound = sb_sound_files_numbered(&m->sounds->files, "Run", i);
        if (sound == SB_NONE)
            continue;
        sb_formula volume = sb_train_formula(b, "min[0.36 * abs[speed], 1]");
        if (count > 1) {
            uint32_t input = sb_declare(b, (sb_signal){.name = "runSound", .control = SB_CONTROL_STEPS, .initial = i});
            b->asset.signals.at[input].max = i;
            volume = sb_formula_binary(b->arena, volume, SB_OP_MULTIPLY, sb_train_formula(b, "runSound == %d", i));
        }
        add_loop(m, sound, UNDER_CAR, volume, sb_train_formula(b, "abs[speed] / 25"));
    }
}

// Brake shoes are loudest from 5 to 45 km/h.
static void add_shoes(maker *m) {
    uint32_t sound = sb_sound_files_get(&m->sounds->files, "Others", "Shoe", "Rub");
    if (sound == SB_NONE)
        return;
    sb_formula volume = sb_train_formula(
        &m->builder, "brakeCylinder / %s * min[0.72 * abs[speed], 1] / (1 + power[max[abs[speed] - 12.5, 0], 2] / 10)",
        sb_number_text(m->sounds->performance->rates.service_pa).at);
    add_loop(m, sound, UNDER_CAR, volume, sb_train_formula(&m->builder, "1 + 1 / (abs[speed] + 1)"));
}

static double greatest_traction(const sb_performance *performance) {
    double greatest = 0;
    SB_EACH (const sb_curve, curve, performance->traction)
        SB_EACH (const sb_key, key, curve->keys)
            greatest = fmax(greatest, key->y);
    return greatest > 0 ? greatest : 1;
}

// A motor's volume grows with the fourth root of its effort. At a standstill any effort is that of pulling.
static void add_motors(maker *m) {
    sb_builder *b = &m->builder;
    const sb_performance *performance = m->sounds->performance;
    const double full_m_s2[] = {greatest_traction(performance), -performance->rates.service_m_s2};
    SB_EACH (const sb_motor_voice, voice, m->sounds->motors) {
        uint32_t sound = sb_sound_files_numbered(&m->sounds->files, "Motor", voice->number);
        if (sound == SB_NONE)
            continue;
        uint32_t volume = SB_PUSH(b->arena, &b->asset.curves, voice->volume);
        uint32_t pitch = SB_PUSH(b->arena, &b->asset.curves, voice->pitch);
        add_loop(m, sound, UNDER_CAR,
                 sb_train_formula(b,
                                  "curve[%u, abs[speed]] * "
                                  "sqrt[sqrt[if[speed, sign[speed] * accelerationMotor, abs[accelerationMotor]] / %s]]",
                                  volume, sb_number_text(full_m_s2[voice->braking]).at),
                 sb_train_formula(b, "curve[%u, abs[speed]]", pitch));
    }
}

// ---- The train

static uint32_t make_asset(sb_train_sounds *sounds, const sb_sounding_car *car) {
    sb_importer *importer = sounds->files.importer;
    maker m = {.sounds = sounds,
               .car = car,
               .builder = sb_builder_begin(importer->scene, "sounds"),
               .names = {.arena = importer->arena, .ignore_case = true}};
    add_running(&m);
    add_shoes(&m);
    if (car->has_motors)
        add_motors(&m);
    for (size_t i = 0; i < SB_COUNT(cues); i++)
        add_cue(&m, &cues[i]);
    add_horn(&m, "primary", 1, "Klaxon0|Klaxon");
    add_horn(&m, "secondary", 2, "Klaxon1");
    add_horn(&m, "music", 3, "Klaxon2");
    return m.builder.asset.emitters.count ? sb_builder_finish(&m.builder) : SB_NONE;
}

uint32_t sb_train_sounds_asset(sb_train_sounds *sounds, const sb_sounding_car *car) {
    const bool kind[] = {car->has_motors, car->has_driver};
    uint32_t *asset = sb_map_slot(&sounds->assets, SB_KEY(kind));
    if (*asset == SB_NONE)
        *asset = make_asset(sounds, car) + 1;
    return *asset - 1;
}

static void time_doors(sb_sound_files *files, const char *keys, const char *stems, double *time_s) {
    uint32_t sound = sb_sound_files_get(files, "Door", keys, stems);
    sb_sound_info info;
    if (sound != SB_NONE && !sb_sound_inspect(files->importer->scene->sounds.at[sound].data, &info))
        *time_s = sb_clamp(info.length_s, 0.5, 10);
}

sb_train_sounds sb_train_sounds_read(sb_importer *importer, const char *folder, const sb_train_dat *dat,
                                     sb_performance *performance) {
    sb_train_sounds sounds = {.files = sb_sound_files_read(importer, folder),
                              .motors = sb_motor_voices_read(importer, dat),
                              .performance = performance,
                              .assets = {.arena = importer->arena}};
    time_doors(&sounds.files, "OpenLeft|OpenRight", "DoorOpnL|DoorOpn", &performance->rates.door_opening_s);
    time_doors(&sounds.files, "CloseLeft|CloseRight", "DoorClsL|DoorCls", &performance->rates.door_closing_s);
    return sounds;
}
