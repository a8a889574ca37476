#include "formats/openbve/animated/animated_write.h"

#include "base/number.h"
#include "base/path.h"
#include "builder/formula_text.h"
#include "formats/clip_hint.h"
#include "formats/openbve/animated/flatten.h"
#include "formats/openbve/common/csv_print.h"
#include "formats/openbve/common/polygons.h"
#include "sound/sound.h"

enum { MOST_STATE_SOUNDS = 4 }; // with a fifth, OpenBVE fails to load the file
enum { MOST_LOOPS = 8 };        // in one file, since OpenBVE doubles its list at each

// The emitters of one node and group, which make one section.
typedef struct voice {
    sb_placed_asset owner;
    const sb_emitter *first;
    uint32_t count;
    bool done;
} voice;

typedef struct writer {
    sb_bve_output *output;
    const sb_animated_cut *cut; // or NULL
    sb_arena *arena;
    sb_expr_builder exprs;
    sb_inliner inliner;
    sb_flat_model flat;
    sb_writer text;

    sb_animated_meshes *meshes;
    const char **sound_files; // by sound of the scene
    SB_ARRAY(voice) voices;
    sb_map voice_of_group;
    uint32_t state_sounds;
    bool in_folder; // `text` is that of a side file
    bool failed;

    const char *name; // of the section's node
    uint32_t group;   // whose state the section shows, or SB_NONE
} writer;

#define LOSE(w, code, feature, ...) SB_BVE_LOSE((w)->output, code, (w)->name, feature, __VA_ARGS__)

// ---- Keys

static void begin_section(writer *w, const char *section) {
    sb_print(&w->text, "%s; %s\n[%s]\n", w->text.bytes.count ? "\n" : "", sb_plain_name(w->arena, sb_str_of(w->name)),
             section);
}

static void print_numbers(writer *w, const char *key, const double *numbers, size_t count) {
    sb_print(&w->text, "%s = ", key);
    sb_put_decimals(&w->text, numbers, count, ", ");
    sb_put_u8(&w->text, '\n');
}

static void print_position(writer *w, sb_vec3 position) {
    if (sb_length(position) > 0)
        print_numbers(w, "Position", (double[]){-position.x, position.y, position.z}, 3);
}

static void report_stand_ins(writer *w, unsigned bits) {
    static const struct {
        const char *feature, *message;
    } losses[SB_STAND_IN_COUNT] = {
        [SB_FOR_MEMORY] = {"memory", "OpenBVE's formulas cannot share what they remember; a timer follows the clock "
                                     "instead, a wheel the odometer, and anything else stays settled"},
        [SB_FOR_STEPS] = {"fade", "OpenBVE cannot count steps; what would change gradually changes at once"},
        [SB_FOR_ELAPSED] = {"elapsed time", "OpenBVE does not know when the motion began; it follows the time of day"},
        [SB_FOR_DARKNESS] = {"input", "OpenBVE has no 'darkness'; it is taken to be dark from 19:00 to 05:00"},
    };
    for (size_t i = 0; i < SB_COUNT(losses); i++)
        if (bits >> i & 1)
            LOSE(w, SB_DIAG_APPROXIMATED, losses[i].feature, "%s", losses[i].message);
}

static void print_function(writer *w, const char *motion, uint32_t expr) {
    if (sb_expr_is_too_long(&w->exprs, expr)) {
        LOSE(w, SB_DIAG_DROPPED, "formula", "written out, its %sFunction has over %u operations; it stays at rest",
             motion, SB_EXPR_MOST_OPERATIONS);
        expr = sb_expr_number(&w->exprs, sb_expr_at_rest(&w->exprs, expr));
    }
    sb_arena *scratch = sb_arena_child(w->arena);
    sb_spelling spelling = {.group = w->group};
    sb_formula formula = sb_expr_spell(&w->exprs, scratch, expr, &spelling);
    sb_print(&w->text, "%sFunction = %s\n", motion, sb_formula_print(scratch, &w->exprs.asset, &formula));
    report_stand_ins(w, spelling.stand_ins);
    sb_arena_free(scratch);
}

// ---- Motions

static const char axis_letters[] = "XYZ";

static bool is_along(sb_vec3 direction, size_t axis) {
    return fabs(sb_dot(direction, (sb_vec3){axis == 0, axis == 1, axis == 2})) > (1 - 1e-12) * sb_length(direction);
}

// `direction` is in OpenBVE's space.
static void print_motion(writer *w, const char *kind, size_t axis, const sb_movement *motion, sb_vec3 direction) {
    assert(axis < 3);
    const char *key = sb_sprintf(w->arena, "%s%c", kind, axis_letters[axis]);
    double v[] = {direction.x, direction.y, direction.z};
    for (size_t i = 0; i < 3; i++)
        v[i] = rint(v[i] * 1e12) / 1e12;
    if (!is_along(direction, axis) || v[axis] != 1)
        print_numbers(w, sb_sprintf(w->arena, "%sDirection", key), v, strcmp(kind, "TextureShift") == 0 ? 2 : 3);
    print_function(w, key, motion->expr);
    if (motion->damper.frequency_rad_s > 0)
        print_numbers(w, sb_sprintf(w->arena, "%sDamping", key),
                      (double[]){motion->damper.frequency_rad_s, motion->damper.ratio}, 2);
}

// Picks the X, Y or Z key for a motion. Motions keep their order; each takes the key of the axis that it lies along, if
// that leaves keys for the rest.
static size_t key_for(sb_vec3 direction, size_t first_free, size_t still_to_come, bool descending) {
    for (size_t slot = first_free; slot + still_to_come < 3; slot++)
        if (is_along(direction, descending ? 2 - slot : slot))
            return slot;
    return first_free;
}

static void print_motions(writer *w, const sb_flat_object *object) {
    const sb_rig *rig = &object->rig;
    if (object->follower != SB_NONE) {
        print_function(w, "TrackFollower", object->follower);
        sb_print(&w->text, "Axles = %s\n", object->axles);
    }
    for (size_t i = 0, slot = 0; i < rig->move_count; i++, slot++) {
        slot = key_for(rig->moves[i].axis, slot, rig->move_count - 1 - i, false);
        print_motion(w, "Translate", slot, &rig->moves[i], sb_bve_flip(rig->moves[i].axis));
    }
    for (size_t i = 0, slot = 0; i < rig->turn_count; i++, slot++) { // a mirror reverses the sense of a turn
        slot = key_for(rig->turns[i].axis, slot, rig->turn_count - 1 - i, true);
        print_motion(w, "Rotate", 2 - slot, &rig->turns[i], sb_scale(sb_bve_flip(rig->turns[i].axis), -1));
    }
    for (size_t i = 0; i < 3; i++)
        if (!sb_expr_is(&w->exprs, rig->scale[i], 1))
            print_function(w, sb_sprintf(w->arena, "Scale%c", axis_letters[i]), rig->scale[i]);
    for (size_t i = 0; i < object->shift_count; i++) {
        size_t slot = object->shift_count == 1 && is_along(object->shifts[i].axis, 1) ? 1 : i;
        print_motion(w, "TextureShift", slot, &object->shifts[i], object->shifts[i].axis);
    }
}

// ---- States

// The path by which the text refers to a file of the output's folder.
static const char *path_of(const writer *w, const char *file) {
    return w->in_folder ? file : sb_bve_from_main(w->output, file);
}

static void describe_piece(writer *w, sb_writer *key, const sb_bve_piece *piece) {
    sb_put_u32(key, piece->mesh);
    sb_put(key, &piece->transform, sizeof piece->transform);
    sb_put_u8(key, (uint8_t)((sb_affine_determinant(&piece->transform) < 0 && piece->inside_out) |
                             (piece->materials ? 2 : 0)));
    sb_put(key, piece->color, sizeof piece->color);
    sb_put_f32(key, piece->emission);
    sb_put(key, piece->uv_offset, sizeof piece->uv_offset);
    if (piece->materials)
        sb_put(key, piece->materials,
               w->output->exporter->scene->meshes.at[piece->mesh].parts.count * sizeof *piece->materials);
}

static bool afford_pieces(writer *w, const sb_bve_pieces *pieces) {
    sb_exporter *exporter = w->output->exporter;
    double indices = 0;
    SB_EACH (const sb_bve_piece, piece, *pieces)
        indices += exporter->scene->meshes.at[piece->mesh].indices.count;
    w->failed = w->failed || !sb_export_afford(exporter, indices / 3);
    return !w->failed;
}

static const char *mesh_file(writer *w, sb_arena *scratch, const sb_bve_pieces *pieces) {
    sb_writer key = {.arena = scratch};
    SB_EACH (const sb_bve_piece, piece, *pieces)
        describe_piece(w, &key, piece);
    uint32_t *known = sb_map_slot(&w->meshes->known, sb_str_of_bytes(key.bytes));
    if (*known == SB_NONE) {
        if (!afford_pieces(w, pieces))
            return "";
        sb_bytes text = sb_bve_print_csv(w->output, pieces, (sb_bve_csv_style){.in_folder = true});
        const char *name = pieces->count == 1 ? pieces->at[0].node : w->name;
        *known = SB_PUSH(w->meshes->known.arena, &w->meshes->files, sb_bve_put_file(w->output, "", name, "csv", text));
    }
    return w->meshes->files.at[*known];
}

// OpenBVE shows nothing for `null`, and lets the object's other functions run on. It does not know the word after a
// blank.
static void print_states(writer *w, const sb_flat_object *object, uint32_t count) {
    sb_arena *scratch = sb_arena_child(w->arena);
    sb_bve_pieces *states = SB_NEW(scratch, sb_bve_pieces, count);
    SB_EACH (const sb_flat_piece, flat, object->pieces)
        SB_PUSH(scratch, &states[flat->state], flat->piece);
    for (uint32_t i = 0; i < count; i++) {
        if (states[i].count)
            sb_print(&w->text, "%s%s", i ? ", " : "", path_of(w, mesh_file(w, scratch, &states[i])));
        else
            sb_put_text(&w->text, i ? ",null" : "null");
    }
    sb_put_u8(&w->text, '\n');
    sb_arena_free(scratch);
}

static uint32_t condition_of(sb_expr_builder *t, const sb_flat_object *object) {
    uint32_t shown = object->shown, distance = sb_expr_variable(t, "cameraDistance", SB_NONE);
    if (object->near_m > 0)
        shown = sb_expr_binary(t, shown, SB_OP_AND, sb_expr_with(t, distance, SB_OP_GREATER_EQUAL, object->near_m));
    if (isfinite(object->far_m))
        shown = sb_expr_binary(t, shown, SB_OP_AND, sb_expr_with(t, distance, SB_OP_LESS, object->far_m));
    return shown;
}

static bool has_motion(const sb_expr_builder *t, const sb_flat_object *object) {
    const sb_rig *rig = &object->rig;
    return rig->move_count || rig->turn_count || object->shift_count || object->follower != SB_NONE ||
           !sb_expr_is(t, rig->scale[0], 1) || !sb_expr_is(t, rig->scale[1], 1) || !sb_expr_is(t, rig->scale[2], 1);
}

static bool remembers(const sb_expr_builder *t, const sb_movement *motions, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (sb_movement_remembers(t, &motions[i]))
            return true;
    return false;
}

static bool would_freeze(const sb_expr_builder *t, const sb_flat_object *object) {
    const sb_rig *rig = &object->rig;
    const sb_movement scales[] = {{.expr = rig->scale[0]}, {.expr = rig->scale[1]}, {.expr = rig->scale[2]}};
    return remembers(t, rig->moves, rig->move_count) || remembers(t, rig->turns, rig->turn_count) ||
           remembers(t, scales, 3) || remembers(t, object->shifts, object->shift_count);
}

// Hiding an object freezes its functions, which a condition or a range must not: where that would show, the object
// gets one more state, with nothing in it. Returns SB_NONE if it needs no state function.
static uint32_t state_function(sb_expr_builder *t, const sb_flat_object *object, uint32_t *state_count) {
    uint32_t shown = condition_of(t, object), picker = object->picker, hidden = sb_expr_number(t, -1);
    *state_count = object->state_count;
    if (sb_expr_is(t, shown, 1))
        return picker;
    if (!would_freeze(t, object))
        return sb_expr_if(t, shown, picker == SB_NONE ? sb_expr_number(t, 0) : picker, hidden);
    uint32_t empty = sb_expr_number(t, (*state_count)++);
    if (picker == SB_NONE)
        return sb_expr_if(t, shown, sb_expr_number(t, 0), empty);
    uint32_t picks_empty = sb_expr_binary(t, sb_expr_unary(t, SB_OP_ROUND, picker), SB_OP_EQUAL, empty);
    return sb_expr_if(t, shown, sb_expr_if(t, picks_empty, hidden, picker), empty);
}

static void print_object(writer *w, const sb_flat_object *object) {
    uint32_t count, picker = state_function(&w->exprs, object, &count);
    if (picker == SB_NONE && !has_motion(&w->exprs, object)) {
        begin_section(w, "Include");
        print_states(w, object, 1);
        print_position(w, object->rig.position);
        return;
    }
    begin_section(w, "Object");
    sb_put_text(&w->text, "States = ");
    print_states(w, object, count);
    print_position(w, object->rig.position);
    if (object->timetable)
        sb_put_text(&w->text, "TextureOverride = Timetable\n");
    else if (picker != SB_NONE)
        print_function(w, "State", picker);
    print_motions(w, object);
    if (object->refresh_s > 0 && isfinite(object->refresh_s))
        sb_print(&w->text, "RefreshRate = %s\n", sb_number_text(object->refresh_s).at);
    if (object->refresh_varies)
        LOSE(w, SB_DIAG_APPROXIMATED, "refresh rate",
             "an object has one refresh rate; the quickest of its motions' is used");
}

// ---- Sounds

static void collect_voices(writer *w) {
    const sb_model *model = w->inliner.model;
    w->sound_files = SB_NEW(w->arena, const char *, sb_model_scene(model)->sounds.count);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);)
        SB_EACH (const sb_emitter, e, placed.asset->emitters) {
            if (w->cut && !w->cut->nodes[sb_node_id(&placed, e->node)])
                continue;
            bool continues = e > placed.asset->emitters.at && e->group != SB_NONE && e->group == e[-1].group &&
                             e->node == e[-1].node && e[-1].state < e->state && e->state != SB_NONE;
            if (continues) {
                SB_LAST(w->voices).count++;
                continue;
            }
            uint32_t index = SB_PUSH(w->arena, &w->voices, (voice){.owner = placed, .first = e, .count = 1});
            uint32_t group = e->group == SB_NONE ? SB_NONE : sb_group_id(&placed, e->group);
            if (group != SB_NONE && sb_map_get(&w->voice_of_group, SB_KEY(group)) == SB_NONE)
                sb_map_put(&w->voice_of_group, SB_KEY(group), index);
        }
}

static void print_sound_file(writer *w, uint32_t index) {
    const sb_sound *sound = &sb_model_scene(w->inliner.model)->sounds.at[index];
    if (!w->sound_files[index]) {
        sb_sound_info info;
        const char *extension = sb_sound_inspect(sound->data, &info) ? "wav" : info.extension;
        w->sound_files[index] = sb_bve_put_file(w->output, "sounds/", sb_str_copy(w->arena, sb_path_stem(sound->name)),
                                                extension, sound->data);
    }
    sb_put_text(&w->text, path_of(w, w->sound_files[index]));
}

// A function takes the place of the plain number, and only a looping sound may have one.
static void print_level(writer *w, const voice *v, const char *key, sb_channel channel, float plain) {
    sb_placed_node at = sb_asset_placed_node(&v->owner, v->first->node);
    uint32_t expr = sb_expr_number(&w->exprs, plain);
    for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
        if (driver->channel == channel)
            expr = sb_expr_binary(&w->exprs, expr, SB_OP_MULTIPLY, sb_inline_driver(&w->inliner, &v->owner, driver));
    bool varies = !sb_expr_is_number(&w->exprs, expr);
    if (varies && v->first->group == SB_NONE)
        print_function(w, key, expr);
    else
        print_numbers(w, key, (double[]){varies ? plain : sb_expr_at_rest(&w->exprs, expr)}, 1);
    if (varies && v->first->group != SB_NONE)
        LOSE(w, SB_DIAG_DROPPED, "sound", "a state's sound cannot change its %s in OpenBVE", sb_channel_name(channel));
}

static const sb_flat_place *place_of_voice(writer *w, const voice *v) {
    w->name = v->owner.asset->nodes.at[v->first->node].name;
    w->group = SB_NONE;
    return &w->flat.places[sb_node_id(&v->owner, v->first->node)];
}

// `origin` is what the section's position counts from.
static void print_voice(writer *w, voice *v, sb_vec3 origin) {
    const sb_flat_place *place = place_of_voice(w, v);
    const sb_emitter *e = v->first;
    v->done = true;
    if (place->object == SB_NONE)
        return;
    const sb_flat_object *object = &w->flat.objects.at[place->object];
    begin_section(w, e->group == SB_NONE ? "Sound" : "StateChangeSound");
    sb_put_text(&w->text, e->state == SB_NONE ? "FileName = " : "FileNames = ");
    for (uint32_t i = 0, state = 0; i < v->count; i++) {
        for (; e[i].state != SB_NONE && state < e[i].state; state++)
            sb_put_text(&w->text, ", ");
        print_sound_file(w, e[i].sound);
    }
    sb_put_u8(&w->text, '\n');
    sb_vec3 position = sb_sub(sb_add(object->rig.position, place->tail.origin), origin);
    bool follows = object->follower != SB_NONE && e->group == SB_NONE;
    double front_axle_m = 0;
    if (follows)
        sb_number_scan(sb_str_of(object->axles), &front_axle_m);
    print_position(w, sb_add(position, (sb_vec3){0, 0, front_axle_m}));
    print_numbers(w, "Radius", (double[]){e->radius_m}, 1);
    print_level(w, v, "Volume", SB_CHANNEL_VOLUME, e->volume);
    print_level(w, v, "Pitch", SB_CHANNEL_PITCH, e->pitch);
    if (follows)
        print_function(w, "TrackFollower", object->follower);
    if (e->group != SB_NONE)
        sb_print(&w->text, "PlayOnShow = %d\nPlayOnHide = %d\n", e->on_show, e->on_hide);
    if (object->rig.move_count || object->rig.turn_count)
        LOSE(w, SB_DIAG_APPROXIMATED, "sound", "OpenBVE cannot move a sound with a part; it stays in one place");
}

// A [StateChangeSound] belongs to the object before it.
static void print_state_sound(writer *w, const sb_flat_object *object) {
    uint32_t index = sb_map_get(&w->voice_of_group, SB_KEY(object->group));
    if (index == SB_NONE || w->voices.at[index].done || w->state_sounds == MOST_STATE_SOUNDS)
        return;
    w->state_sounds++;
    print_voice(w, &w->voices.at[index], object->rig.position);
}

static void print_loops(writer *w, const uint32_t *voices, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        print_voice(w, &w->voices.at[voices[i]], (sb_vec3){0});
}

static void include_loops(writer *w, const uint32_t *voices, uint32_t count) {
    sb_writer outer = w->text;
    bool was_in_folder = w->in_folder;
    w->text = (sb_writer){.arena = w->output->arena};
    w->in_folder = true;
    print_loops(w, voices, count);
    const char *file = sb_bve_put_file(w->output, "", "sounds", "animated", w->text.bytes);
    w->in_folder = was_in_folder;
    w->text = outer;
    w->name = "sounds";
    begin_section(w, "Include");
    sb_print(&w->text, "%s\n", path_of(w, file));
}

static void print_looping_sounds(writer *w) {
    sb_indices loops = {0};
    for (uint32_t i = 0; i < w->voices.count; i++)
        if (w->voices.at[i].first->group == SB_NONE && place_of_voice(w, &w->voices.at[i])->object != SB_NONE)
            SB_PUSH(w->arena, &loops, i);
    for (uint32_t i = 0; i < loops.count; i += MOST_LOOPS)
        (loops.count > MOST_LOOPS ? include_loops : print_loops)(w, loops.at + i, SB_MIN(loops.count - i, MOST_LOOPS));
}

static void report_state_sounds(writer *w) {
    SB_EACH (const voice, v, w->voices) {
        if (!v->done && place_of_voice(w, v)->object != SB_NONE)
            LOSE(w, SB_DIAG_DROPPED, "sound",
                 "the sound of a change of state is left out: OpenBVE takes %d in a file, each on an object that "
                 "changes",
                 MOST_STATE_SOUNDS);
    }
}

// ---- What has no place in the format

static bool plays(writer *w, const sb_placed_asset *placed, const sb_clip *clip) {
    SB_EACH (const sb_track, track, clip->tracks) {
        uint32_t expr = w->inliner.of_signal[sb_signal_slot(placed, track->signal)];
        if (expr != SB_NONE && !sb_expr_is_number(&w->exprs, expr))
            return true;
    }
    return false;
}

// One message has the hints for all, since messages that differ only in names are folded into the first.
static void report_idle_clips(writer *w, const sb_placed_asset *placed) {
    enum { MOST_HINTS = 8 };
    sb_writer hints = {.arena = w->arena};
    const char *first = NULL;
    uint32_t count = 0;
    SB_EACH (const sb_clip, clip, placed->asset->clips) {
        if (clip->cue || plays(w, placed, clip))
            continue;
        first = first ? first : clip->name;
        if (count++ < MOST_HINTS)
            sb_print(&hints, " --map 'clip.%s=%s'", clip->name, sb_clip_hint(w->arena, placed->asset, clip));
    }
    if (count == 1)
        LOSE(w, SB_DIAG_DROPPED, "clip", "nothing plays the clip '%s'; tie it to a variable, as with%s", first,
             sb_writer_text(&hints));
    else if (count)
        LOSE(w, SB_DIAG_DROPPED, "clip", "nothing plays %u clips; tie them to variables, as with%s", count,
             sb_writer_text(&hints));
}

static void report_the_rest(writer *w, const sb_placed_asset *placed) {
    const sb_asset *asset = placed->asset;
    w->name = asset->name;
    SB_EACH (const sb_machine, machine, asset->machines)
        LOSE(w, SB_DIAG_DROPPED, "machine", "OpenBVE cannot run the %s machine; what it moves stays as at the start",
             machine->kind);
    report_idle_clips(w, placed);
    if (asset->views.count && !asset->interior) // a cab's eye is in the train's own files
        LOSE(w, SB_DIAG_DROPPED, "view", "an animated object has no viewpoints");
}

// ---- The file

// The tolerance for curves. A curve may be an angle, whose error grows with the size of the part that it turns.
static double curve_tolerance(const sb_exporter *exporter) {
    double reach_m = 1;
    SB_EACH (const sb_mesh, mesh, exporter->scene->meshes) {
        sb_box box = sb_mesh_box(mesh);
        if (!sb_box_is_empty(&box))
            reach_m = fmax(reach_m, fmax(sb_length(box.min), sb_length(box.max)));
    }
    return exporter->options->tolerance_m / reach_m;
}

static uint32_t count_too_long(const writer *w) {
    uint32_t count = 0;
    SB_EACH (const sb_flat_object, object, w->flat.objects) {
        const sb_rig *rig = &object->rig;
        for (uint32_t i = 0; object->pieces.count && i < 3; i++) {
            count += i < rig->move_count && sb_expr_is_too_long(&w->exprs, rig->moves[i].expr);
            count += i < rig->turn_count && sb_expr_is_too_long(&w->exprs, rig->turns[i].expr);
            count += sb_expr_is_too_long(&w->exprs, rig->scale[i]);
        }
        for (uint32_t i = 0; object->pieces.count && i < object->shift_count; i++)
            count += sb_expr_is_too_long(&w->exprs, object->shifts[i].expr);
        count += object->pieces.count && object->picker != SB_NONE && sb_expr_is_too_long(&w->exprs, object->picker);
    }
    return count;
}

// Returns how many functions are too long to write. `diags` gets the losses.
static uint32_t flatten(writer *w, const sb_instance *instance, double coarseness, sb_diags *diags) {
    sb_exporter *exporter = w->output->exporter;
    sb_diags *own = exporter->diags;
    exporter->diags = diags;
    w->exprs = sb_expr_builder_new(w->arena, curve_tolerance(exporter) * coarseness);
    w->inliner = sb_inliner_for(w->output, &w->exprs, instance);
    w->inliner.own_car = w->cut ? w->cut->car : -1;
    w->flat = sb_flatten(&w->inliner, w->cut);
    exporter->diags = own;
    return count_too_long(w);
}

// Curves get coarser where that saves a motion from being dropped.
static void flatten_to_fit(writer *w, const sb_instance *instance) {
    enum { COARSENING = 4, COARSEST = 1024 };
    sb_exporter *exporter = w->output->exporter;
    sb_diags *losses = sb_diags_in(w->arena);
    uint32_t fewest = flatten(w, instance, 1, losses), best = 1, latest = 1;
    while (fewest && w->exprs.asset.curves.count && latest < COARSEST) {
        latest *= COARSENING;
        uint32_t count = flatten(w, instance, latest, sb_diags_in(w->arena));
        best = count < fewest ? latest : best;
        fewest = SB_MIN(fewest, count);
    }
    if (latest > 1)
        flatten(w, instance, best, losses = sb_diags_in(w->arena));
    sb_diags_merge(exporter->diags, losses);
    w->name = sb_scene_main(exporter->scene)->name;
    if (best > 1)
        LOSE(w, SB_DIAG_APPROXIMATED, "formula",
             "its keyframes are followed as with --tolerance %s, so that their formulas fit",
             sb_number_digits(exporter->options->tolerance_m * best, 2).at);
}

static void print_model(writer *w, const sb_instance *instance) {
    flatten_to_fit(w, instance);
    collect_voices(w);
    SB_EACH (const sb_flat_object, object, w->flat.objects) {
        if (!object->pieces.count)
            continue;
        w->name = object->name;
        w->group = object->group;
        print_object(w, object);
        print_state_sound(w, object);
    }
    print_looping_sounds(w);
    report_state_sounds(w);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(sb_instance_model(instance), &placed);)
        report_the_rest(w, &placed);
    if (!w->text.bytes.count)
        sb_put_text(&w->text, "; nothing is shown\n");
}

bool sb_animated_print(sb_bve_output *output, const sb_animated_request *request, sb_bytes *text) {
    sb_arena *scratch = sb_arena_child(output->arena);
    sb_animated_meshes own_meshes = {.known.arena = scratch};
    writer w = {.output = output,
                .cut = request->cut,
                .arena = scratch,
                .text.arena = output->arena,
                .meshes = request->meshes ? request->meshes : &own_meshes,
                .voice_of_group.arena = scratch,
                .in_folder = request->in_folder};
    const sb_scene *whole = output->exporter->scene;
    output->exporter->scene = sb_model_scene(sb_instance_model(request->instance));
    print_model(&w, request->instance);
    output->exporter->scene = whole;
    sb_arena_free(scratch);
    *text = w.text.bytes;
    return !w.failed;
}

bool sb_animated_write(sb_exporter *exporter) {
    sb_instance *start = sb_export_first_step(exporter);
    if (!start)
        return false;
    sb_bve_output output = sb_bve_output_of(exporter);
    output.subfolder = "textures/";
    sb_bytes text;
    bool printed = sb_animated_print(&output, &(sb_animated_request){.instance = start}, &text);
    sb_export_main(exporter, text);
    return printed;
}
