// Every parser, and how an input gets to it.
#include "hostile/trial.h"

#include "base/encoding.h"
#include "base/os/building.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/openbve/animated/postfix.h"
#include "formats/openbve/animated/variables.h"
#include "hostile/made_hod.h"
#include "hostile/seeds.h"
#include "hostile/stream.h"
#include "image/image.h"
#include "io/archive.h"
#include "pipeline/build_log.h"
#include "pipeline/cache.h"
#include "pipeline/mentions.h"
#include "pipeline/pipeline.h"
#include "runtime/package.h"
#include "scene/stored.h"
#include "sound/sound.h"

// For parsers that leave the reporting to their callers.
static bool refuse(trial *t, const char *why) {
    return sb_fail(t->diags, SB_DIAG_DAMAGED, sb_in_file(t->input.path), "%s", why);
}

// ---- Readers

static bool read_file(trial *t, const char *path) {
    static const sb_option others[] = {{"bve-hacks", "on"},
                                       {"x-black-key", "off"},
                                       {"season", "winter"},
                                       {"weather", "snow"},
                                       {"skin", "demo/wall|demo/glass"},
                                       {"spacing", "5"},
                                       {"closed-switch", "stop"},
                                       {"extras", "off"},
                                       {"copies", "2"}};
    if (t->plan.other_options && !t->options.options) {
        t->options.options = others;
        t->options.option_count = SB_COUNT(others);
    }
    return trial_use(t, sb_read(t->arena, &t->files, path, &t->options, t->diags));
}

// A side file is read by way of one that names it.
static bool run_reader(trial *t) {
    static const char *const ways[][2] = {
        {"motor.fiz", "railcar/scenery/shuttle.scn"},
        {"trailer.fiz", "railcar/scenery/shuttle.scn"},
        {"tram.fiz", "railcar/dynamic/sample/tram/tram.mmd"},
        {"physics.inc", "railcar/dynamic/sample/tram/tram.mmd"},
        {"tram.inc", "railcar/dynamic/sample/tram/tram.mmd"},
        {".fiz", "maszyna/scenery/train.scn"},
        {"wagon.mmd", "maszyna/scenery/train.scn"},
        {".mat", "maszyna/models/textures.t3d"},
        {"post.inc", "maszyna/scenery/placement.scn"},
        {"picket.inc", "maszyna/models/fence.t3d"},
        {"trailer.xml", "openbve/train/train.xml"},
        {"sound.cfg", "cabs/train.dat"},
        {".obj", "cabs/desk.animated"},
        {".mtl", "cabs/desk.animated"},
        {".lua", "fuzz/seeds/ship/skiff.madState"},
        {".events", "fuzz/seeds/ship/skiff.madState"},
        {".txt", "openbve/routes/Railway/Route/include.csv"},
    };
    for (size_t i = 0; i < SB_COUNT(ways); i++)
        if (sb_str_ends_nocase(sb_str_of(t->input.path), ways[i][0]))
            return read_file(t, ways[i][1]);
    return read_file(t, t->input.path);
}

// Any other COLLADA file goes to Assimp, in a process of its own.
static bool run_dae(trial *t) {
    const char *text = sb_str_copy(t->arena, sb_str_of_bytes(t->input.bytes));
    return strstr(text, "ROOT_LOD[") ? run_reader(t) : refuse(t, "it is no ship");
}

// The sandbox is entered only by playing. The clips alone are quicker to read than the whole ship.
static bool run_script(trial *t) {
    const sb_option model = {"model", t->plan.writers ? "madstate/tst_skiff.hod" : "madstate/tst_skiff.mad"};
    t->options.options = &model;
    t->options.option_count = 1;
    t->plan.play = true;
    return run_reader(t);
}

static bool run_drive_or_map(trial *t) {
    bool is_ship = strstr(t->input.path, "ship") || strstr(t->input.path, "madstate");
    const char *subject = is_ship ? "fuzz/seeds/ship/skiff.madState" : "openbve/animated/include.animated";
    if (sb_has_extension(t->input.path, "map")) {
        t->options.map_file = t->input.path;
        return read_file(t, strstr(t->input.path, "clips") ? "fuzz/seeds/every-feature.gltf" : subject);
    }
    sb_play play;
    t->options.drive = t->input.path;
    return sb_play_of(t->arena, &t->files, &t->options, &play, t->diags) && (!t->plan.play || read_file(t, subject));
}

// ---- Formulas

static void check_reprint(trial *t, sb_builder *builder, sb_formula formula) {
    if (!formula.count)
        return;
    const char *text = sb_formula_print(t->arena, &builder->asset, &formula);
    sb_formula again = sb_formula_parse(builder, &sb_native_dialect, sb_str_of(text), t->diags, SB_NOTE, SB_NOWHERE);
    if (!again.count || strcmp(sb_formula_print(t->arena, &builder->asset, &again), text) != 0)
        trial_abort(t, sb_sprintf(t->arena, "a printed formula reads back otherwise: %s", text));
    double *signals = SB_NEW(t->arena, double, builder->asset.signals.count);
    for (uint32_t i = 0; i < builder->asset.signals.count; i++)
        signals[i] = 0.7 + i;
    double values[2];
    for (size_t i = 0; i < SB_COUNT(values); i++)
        values[i] = sb_formula_eval(i ? &again : &formula, &(sb_scope){.signals = signals, .random = &(uint64_t){1}});
    if (values[0] != values[1] && !(isnan(values[0]) && isnan(values[1])))
        trial_abort(t, sb_sprintf(t->arena, "a printed formula has another value: %s", text));
}

// Each line, in both dialects and as postfix.
static bool run_formulas(trial *t) {
    sb_str text = sb_text_decode(t->arena, t->input.bytes, SB_DEFAULT_ENCODING);
    for (sb_lines lines = sb_lines_of(t->input.path, text); sb_lines_next(&lines);) {
        sb_location where = sb_lines_at(&lines, lines.line.at);
        sb_str line = {sb_clone(t->arena, lines.line.at, lines.line.size, 1), lines.line.size};
        sb_builder b = sb_builder_begin(sb_scene_new(t->arena), "a");
        check_reprint(t, &b, sb_formula_parse(&b, &sb_openbve_dialect, line, t->diags, SB_WARNING, where));
        check_reprint(t, &b, sb_postfix_parse(&b, line, t->diags, where));
        check_reprint(t, &b, sb_formula_parse(&b, &sb_native_dialect, line, t->diags, SB_WARNING, where));
    }
    return true;
}

// ---- Images

static bool run_image(trial *t) {
    enum { MOST_TEXELS = 1 << 16 };
    sb_image image = {"a", t->input.bytes, .keyed = t->plan.other_options, .key = {0, 0, 255},
                      .upside_down = t->plan.play};
    SB_UNSHARE(t->arena, &image.data);
    sb_image_info info;
    sb_picture picture, again;
    sb_image_is_intact(image.data);
    const char *problem = sb_image_inspect(image.data, &info);
    if (!problem && (uint64_t)info.width * info.height > MOST_TEXELS)
        return true;
    if (problem || (problem = sb_image_decode(t->arena, &image, &picture)))
        return refuse(t, problem);
    if (picture.width != info.width || picture.height != info.height)
        trial_abort(t, "the picture is not of the size that its header gave");
    if (!info.may_have_alpha && !image.keyed && !picture.incomplete && sb_picture_alpha(&picture) != SB_ALPHA_OPAQUE)
        trial_abort(t, "the picture has alpha, though its header denied that");
    if (t->plan.writers && (sb_image_decode_plain(t->arena, sb_png_encode(t->arena, &picture), NULL, &again) ||
                            memcmp(again.texels, picture.texels, sb_picture_area(&picture) * sizeof(sb_rgba)) != 0))
        trial_abort(t, "the picture does not survive as a PNG");
    sb_frames frames;
    return !info.has_more_frames || !(problem = sb_gif_frames(t->arena, image.data, &frames)) || refuse(t, problem);
}

static bool run_sound(trial *t) {
    sb_bytes bytes = t->input.bytes;
    SB_UNSHARE(t->arena, &bytes);
    sb_wave wave;
    const char *problem = sb_sound_decode(t->arena, bytes, &wave);
    return !problem || refuse(t, problem);
}

// ---- Packages

static void close_package(void *package) {
    sb_package_close(package);
}

static void free_model(void *model) {
    sb_model_free(model);
}

// Through the runtime's public functions: in pieces, and whole.
static bool use_package(trial *t, sb_bytes bytes) {
    enum { MOST_ASSETS = 16 };
    sb_package *package = sb_package_open(bytes.at, bytes.count, t->input.path, t->diags);
    if (!package)
        return false;
    sb_defer(t->arena, close_package, package);
    uint32_t asset = bytes.count % SB_MIN(sb_package_asset_count(package), MOST_ASSETS);
    if (sb_package_find_asset(package, sb_package_asset_name(package, asset)) == SB_NONE)
        trial_abort(t, "an asset is not found by its name");
    bool streams = trial_stream(t, bytes, asset);
    sb_model *model = sb_model_load(package, asset, t->diags);
    if (!model)
        return false;
    sb_defer(t->arena, free_model, model);
    if (t->plan.play)
        trial_play(t, model);
    return (!t->plan.writers || trial_use(t, sb_package_unpack(t->arena, package, asset, t->diags))) && streams;
}

// The checksums are mended first, as anybody could.
static bool run_package(trial *t) {
    sb_bytes bytes = t->input.bytes;
    SB_UNSHARE(t->arena, &bytes);
    seal_package(bytes);
    return use_package(t, bytes);
}

// The record of an asset with cells, which gets a sound container.
static bool run_world(trial *t) {
    sb_stored_world world = {0};
    if (sb_decode(t->arena, t->input.bytes, &sb_stored_world_schema, &world, NULL) != SB_DECODED)
        return refuse(t, "it does not decode");
    t->plan.play = true;
    return use_package(t, package_of_world(t->arena, &world));
}

// What a package holds, without the container.
static bool run_scene(trial *t) {
    sb_scene *scene = sb_scene_new(t->arena);
    if (sb_decode(scene->arena, t->input.bytes, &sb_scene_schema, scene, NULL) != SB_DECODED)
        return refuse(t, "it does not decode");
    SB_EACH (sb_asset, asset, scene->assets)
        sb_asset_from_stored(scene->arena, asset);
    const char *problem = sb_scene_validate(t->arena, scene);
    t->plan.play = true;
    return problem ? refuse(t, problem) : trial_use(t, scene);
}

// ---- The files of builds

static const char *put_on_disk(trial *t, sb_bytes bytes) {
    const char *path = sb_path_join(t->arena, t->folder, "input");
    sb_os_remove(path);
    if (sb_os_append(path, bytes))
        trial_abort(t, "cannot write a temporary file");
    return path;
}

static bool run_pipeline_file(trial *t) {
    const sb_pipeline *p =
        sb_pipeline_read(t->arena, put_on_disk(t, t->input.bytes), &(sb_pipeline_arguments){0}, t->diags);
    if (!p)
        return false;
    const sb_source_asset asset = {"signals/home.animated", "home"};
    SB_EACH (const sb_pipeline_source, source, p->sources)
        sb_selection_has(t->arena, &source->selection, asset.name);
    SB_EACH (const sb_step, step, p->steps) {
        sb_options options = sb_step_options(t->arena, p, step, asset);
        sb_options_digest(t->arena, &options);
        if (step->format)
            sb_step_output(t->arena, step, asset);
    }
    return true;
}

// As a build log and as a journal, with the checksum of its first frame mended.
static bool run_build_log(trial *t) {
    sb_reader in = sb_reader_of(t->input.bytes);
    sb_writer out = {.arena = t->arena};
    const uint8_t *mark = sb_take(&in, 12, 1);
    sb_bytes content = sb_take_sized(&in);
    if (!in.failed) {
        sb_put(&out, mark, 4);
        sb_put_u64(&out, sb_digest_of_bytes(content).low);
        sb_put(&out, mark + 12, t->input.bytes.count - 12);
    }
    const char *path = put_on_disk(t, in.failed ? t->input.bytes : out.bytes);
    sb_build_log log = sb_build_log_read(t->arena, path);
    sb_build_log_read_rest(t->arena, &log);
    sb_journal_read(t->arena, path, &log.outputs);
    sb_job_result result;
    SB_EACH (const sb_logged_job, job, log.jobs)
        sb_job_result_read(t->arena, job->result, &result);
    return true;
}

// What the cache keeps for a job.
static bool run_job_result(trial *t) {
    sb_job_result result;
    if (!sb_job_result_read(t->arena, t->input.bytes, &result))
        return refuse(t, "it is no record");
    sb_diags *replayed = sb_diags_in(t->arena);
    SB_EACH (const sb_diag, diag, result.diags)
        sb_diags_add(replayed, diag);
    sb_writer out = {.arena = t->arena};
    sb_job_result_write(&out, &result);
    if (!sb_job_result_read(t->arena, out.bytes, &result))
        trial_abort(t, "a record does not read back");
    return true;
}

static bool run_build_file(trial *t) {
    sb_outputs members;
    sb_map mentioned = {.arena = t->arena};
    const char *path = t->input.path;
    if (sb_has_extension(path, "xml"))
        return run_pipeline_file(t);
    if (sb_has_extension(path, "zip"))
        return sb_archive_read(t->arena, path, t->input.bytes, (sb_archive_options){.open_inner = true}, &members,
                               t->diags);
    if (!sb_has_extension(path, "rw"))
        return sb_has_extension(path, "ledger") ? run_build_log(t) : run_job_result(t);
    sb_mentions_add(&mentioned, t->files.disk, path);
    return true;
}

// clang-format off
const target targets[] = {
    {"csv", "csv b3d", "openbve/animated openbve/objects openbve/train", "formats/openbve/csv/* formats/openbve/common/polygons.c", run_reader},
    {"x", "x", "openbve fuzz/seeds", "formats/directx/[mrs]*", run_reader},
    {"animated", "animated", "openbve", "formats/openbve/animated/animated_read.c formats/openbve/animated/sections.c", run_reader},
    {"formula", "formulas", "fuzz/seeds",
     "builder/formula_[pw]* formats/openbve/animated/postfix.c formats/openbve/animated/variables.c", run_formulas},
    {"train", "dat cfg xml", "openbve/train", "formats/openbve/train/*", run_reader},
    {"cab", "dat cfg xml", "cabs", "formats/openbve/train/* formats/openbve/common/cfg.c", run_reader},
    {"obj", "obj mtl", "cabs", "formats/openbve/common/obj.c", run_reader},
    {"route", "csv rw txt", "openbve/routes/Railway/Route", "formats/openbve/route/*", run_reader},
    {"t3d", "t3d", "maszyna", "formats/maszyna/model/t3d_read.c formats/maszyna/model/animations.c", run_reader},
    {"e3d", "e3d", "maszyna", "formats/maszyna/model/e3d_read.c", run_reader},
    {"scenery", "scn inc mat fiz mmd", "maszyna",
     "formats/maszyna/scenery/* formats/maszyna/tokens.c formats/maszyna/model/surfaces.c",
     run_reader},
    {"vehicle", "mmd fiz inc", "railcar/dynamic fuzz/seeds", "formats/maszyna/vehicle/*", run_reader},
    {"hod", "hod mad", "madstate", "formats/homeworld/hod* formats/homeworld/mad.c formats/homeworld/iff.c", run_reader},
    {"remastered", "hod", "", "formats/homeworld/hod* formats/homeworld/shading.c", run_reader, make_hod_seeds},
    {"dae", "dae", "madstate", "formats/homeworld/dae* formats/homeworld/collada.c", run_dae},
    {"madstate", "madstate lua", "madstate fuzz/seeds",
     "formats/homeworld/dialect.c formats/homeworld/script.c runtime/machines/states/*", run_script},
    {"effects", "events", "fuzz/seeds", "formats/homeworld/effects.c", run_script},
    {"paths", "pnt str arr", "paths", "formats/paths/*", run_reader},
    {"bricks", "bricks", "bricks", "formats/bricks/build* formats/bricks/brick_file.c formats/bricks/elements.c",
     run_reader},
    {"blend", "blend", "bricks", "formats/blend/*", run_reader},
    {"gltf", "gltf glb", "fuzz/seeds", "formats/gltf/re* io/json_read.c", run_reader, make_gltf_seeds},
    {"image", "bmp tga dds png jpg gif webp tif", "images cabs/*.gif", "image/*_decode.c image/i*.c", run_image},
    {"sound", "wav flac ogg mp3", "sounds", "sound/*", run_sound},
    {"package", "sbpk", "packages", "runtime/package.c scene/schema.c", run_package, make_package_seeds},
    {"scene", "scene", "", "scene/validate.c runtime/step.c runtime/pose.c runtime/machines/**/*", run_scene,
     make_scene_seeds},
    {"world", "world", "", "runtime/world_* runtime/unpack.c scene/stored_world.c", run_world, make_world_seeds},
    {"drive", "csv map", "drives madstate/*.drive.csv fuzz/seeds", "play/drive.c convert/input_map.c",
     run_drive_or_map},
    {"pipeline", "xml ledger record zip rw", "fuzz/seeds",
     "pipeline/pipeline.c pipeline/settings.c io/grammar.c pipeline/build_log.c pipeline/mentions.c",
     run_build_file, make_build_seeds},
    {NULL},
};
// clang-format on
