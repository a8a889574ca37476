// Sound files, and a train's sounds.
#include "support/support.h"

#include "sound/sound.h"

static sb_bytes read_data(fixture *f, const char *name) {
    sb_bytes bytes;
    assert_null(sb_os_read(f->arena, data_file(f, name), &bytes));
    return bytes;
}

// ---- Files. Each holds a quarter of a second of 440 Hz, in stereo at 8 kHz

static void every_kind_decodes_to_the_same_tone(void **state) {
    static const char *const kinds[] = {"wav", "flac", "ogg", "mp3"};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(kinds); i++) {
        sb_bytes bytes = read_data(f, sb_sprintf(f->arena, "sounds/tone.%s", kinds[i]));
        sb_sound_info info;
        sb_wave wave;
        assert_null(sb_sound_inspect(bytes, &info));
        assert_string_equal(info.extension, kinds[i]);
        assert_near(info.length_s, 0.25, 0.001);
        assert_null(sb_sound_decode(f->arena, bytes, &wave));
        assert_int_equal(wave.rate_hz, 8000);
        assert_int_equal(wave.samples.count, 2000);
        double sine = 0, cosine = 0;
        for (int k = 500; k < 1500; k++) {
            sine += wave.samples.at[k] * sin(2 * SB_PI * 440 * k / 8000) / 500;
            cosine += wave.samples.at[k] * cos(2 * SB_PI * 440 * k / 8000) / 500;
        }
        assert_near(hypot(sine, cosine), 16000, i < 2 ? 1 : 1600);
    }
}

static void a_compressed_sound_keeps_its_bytes_and_gets_its_true_extension(void **state) {
    fixture *f = *state;
    sb_bytes flac = read_data(f, "sounds/tone.flac");
    add_binary_file(f, "hum.wav", flac);
    add_file(f, "a.animated", "[Sound]\nFileName = hum.wav\n");
    export_file(f, import_file(f, "a.animated"), "a.sbpk");
    sb_scene *packed = import_file(f, "a.sbpk");
    assert_int_equal(packed->sounds.at[0].data.count, flac.count);
    assert_contains(sb_str_copy(f->arena, sb_str_of_bytes(export_file(f, packed, "b.animated"))), "sounds/hum.flac\n");
    assert_quiet(f);
}

static void what_is_no_sound_is_left_out(void **state) {
    fixture *f = *state;
    add_file(f, "text.wav", "This is not a sound.");
    add_file(f, "short.wav", "RIFF....WAVE");
    add_file(f, "a.animated", "[Sound]\nFileName = text.wav\n[Sound]\nFileName = short.wav\n");
    assert_int_equal(import_file(f, "a.animated")->sounds.count, 0);
    assert_reported(f, "2:12: warning: cannot use the sound 'text.wav': the file is not a WAV, FLAC, Ogg or MP3 sound");
    assert_reported(f, "4:12: warning: cannot use the sound 'short.wav': the sound is damaged");
}

// ---- Trains

// The sum over every source of a sound, but the pitch of the loudest.
static sb_voice hear(sb_run *run, const char *name) {
    sb_run_step(run);
    sb_voice all = {0}, one;
    float loudest = 0;
    for (uint32_t i = 0; sb_instance_voice(run->instance, i, &one); i++) {
        if (strcmp(sb_model_sound(sb_instance_model(run->instance), one.sound)->name, name) != 0)
            continue;
        all.pitch = one.volume > loudest ? one.pitch : all.pitch;
        loudest = fmaxf(loudest, one.volume);
        all.volume += one.volume;
        all.starts += one.starts;
    }
    return all;
}

static sb_run start_train(fixture *f) {
    sb_run run = start_run(f, import_file(f, data_file(f, "cabs")));
    sb_run_step(&run);
    return run;
}

static void every_car_runs_with_a_pitch_that_follows_its_speed(void **state) {
    sb_run run = start_train(*state);
    assert_near(hear(&run, "run.wav").volume, 0, 0);
    set_input(&run, "speed", -12.5);
    assert_near(hear(&run, "run.wav").volume, 2, 1e-6);
    assert_near(hear(&run, "run.wav").pitch, 0.5, 1e-6);
}

static void motor_cars_follow_the_tables_of_train_dat(void **state) {
    static const struct {
        double km_h, effort, volume, pitch;
    } rows[] = {{0, 1, 0, 0},  {0.4, 1, 1, 1.5}, {50, 1, 0.5, 2}, {50, 1 / 16.0, 0.25, 2},
                {50, 0, 0, 0}, {50, -1, 1, 0.5}};
    sb_run run = start_train(*state);
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        set_input(&run, "speed", rows[i].km_h / 3.6);
        set_input(&run, "accelerationMotor", rows[i].effort);
        assert_near(hear(&run, "motor.wav").volume, rows[i].volume, 0.03);
        assert_near(hear(&run, "motor.wav").pitch, rows[i].pitch, 0.01);
    }
}

static void doors_horns_and_handles_sound_once(void **state) {
    static const struct {
        const char *input;
        double value;
        const char *sound;
        uint32_t starts;
    } moves[] = {
        {"leftDoors", 1, "door.wav", 2},     {"leftDoors", 0, "door.wav", 2},   {"leftDoors[1]", 1, "door.wav", 3},
        {"primaryKlaxon", 1, "horn.wav", 1}, {"powerNotch", 1, "click.wav", 1}, {"powerNotch", 2, "click.wav", 2},
        {"powerNotch", 1, "click.wav", 2},
    };
    sb_run run = start_train(*state);
    for (size_t i = 0; i < SB_COUNT(moves); i++) {
        set_input(&run, moves[i].input, moves[i].value);
        sb_run_step(&run);
        assert_int_equal(hear(&run, moves[i].sound).starts, moves[i].starts);
    }
}

static void without_sound_cfg_the_files_go_by_their_names(void **state) {
    fixture *f = *state;
    add_file(f, "emu/train.dat", "BVE2000000\n#CAR\n40\n1\n");
    add_binary_file(f, "emu/RUN0.WAV", read_data(f, "cabs/run.wav"));
    add_binary_file(f, "emu/Run3.wav", read_data(f, "cabs/motor.wav"));
    add_binary_file(f, "emu/Ats.wav", read_data(f, "cabs/horn.wav"));
    sb_run run = start_run(f, import_file(f, "emu/train.dat"));
    set_input(&run, "speed", 25);
    assert_near(hear(&run, "RUN0.WAV").volume - hear(&run, "Run3.wav").volume, 1, 0);
    set_input(&run, "runSound", 3);
    assert_near(hear(&run, "RUN0.WAV").volume - hear(&run, "Run3.wav").volume, -1, 0);
    assert_reported(f, "a plugin [Ats]");
}

static void faults_in_sound_cfg_cost_only_their_line(void **state) {
    fixture *f = *state;
    add_file(f, "emu/train.dat", "BVE2000000\n#CAR\n40\n1\n");
    add_binary_file(f, "emu/a.wav", read_data(f, "cabs/run.wav"));
    add_file(f, "emu/sound.cfg",
             "[Flange]\n0 = gone.wav\n[Hron]\n[Door]\nAjar = a.wav\n[ATS]\n0 = a.wav\n[Others]\nNoise = a.wav");
    assert_int_equal(import_file(f, "emu/train.dat")->sounds.count, 1);
    assert_reported(f, "sound.cfg:2:5: warning: cannot find the sound 'gone.wav'");
    assert_reported(f, "sound.cfg:3:1: warning: unknown section '[Hron]'");
    assert_reported(f, "sound.cfg:5:1: warning: [Door] has no key 'Ajar'");
    assert_reported(f, "left out: a plugin [Ats] [dropped]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_decodes_to_the_same_tone),
        TEST(a_compressed_sound_keeps_its_bytes_and_gets_its_true_extension),
        TEST(what_is_no_sound_is_left_out),
        TEST(every_car_runs_with_a_pitch_that_follows_its_speed),
        TEST(motor_cars_follow_the_tables_of_train_dat),
        TEST(doors_horns_and_handles_sound_once),
        TEST(without_sound_cfg_the_files_go_by_their_names),
        TEST(faults_in_sound_cfg_cost_only_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
