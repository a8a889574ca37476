// The railway's objects: a model for each kind, with an include if events work it, and a line for each object.
#include "formats/maszyna/scenery_write/writer.h"

#include "base/path.h"
#include "formats/spelling.h"

#define LONGEST_T3D_EDGE_M 1000.0 // the simulator drops a longer one from a text model

typedef struct written_kind {
    const char *name; // NULL if it shows nothing
    const char *model;
    bool has_include;
    sb_mz_responses responses;
} written_kind;

typedef struct placer {
    sb_mz_world *world;
    sb_exporter *exporter;
    sb_mz_textures textures;
    sb_map names;
    sb_files disk;
} placer;

// ---- Kinds

// At rest no train is near.
static sb_play with_no_train(sb_arena *arena, const sb_railway_model *own) {
    SB_ARRAY(sb_setting) settings = {0};
    SB_EACH (const sb_input, input, *sb_model_inputs(own->model))
        if (sb_str_among_nocase(sb_str_of(input->name), SB_MZ_TRACK_DISTANCES " " SB_MZ_DISTANCES, ' '))
            SB_PUSH(arena, &settings, (sb_setting){input->name, SB_TRAFFIC_NO_TRAIN_M});
    for (size_t i = 0; i < own->play.setting_count; i++)
        SB_PUSH(arena, &settings, own->play.settings[i]);
    sb_play play = own->play;
    play.settings = settings.at;
    play.setting_count = settings.count;
    return play;
}

static sb_mz_responses responses_of(sb_arena *arena, const sb_mz_survey *survey, const char *const *events) {
    sb_mz_responses responses = {0};
    const sb_input *input = NULL;
    uint32_t rest = 0; // the last case of that input
    SB_EACH (const sb_mz_band, band, survey->bands) {
        if (!events[band->result])
            continue;
        if (!responses.count || survey->cases.at[band->result].input != input) {
            input = survey->cases.at[band->result].input;
            for (rest = band->result; rest + 1 < survey->cases.count && survey->cases.at[rest + 1].input == input;)
                rest++;
            SB_PUSH(arena, &responses,
                    (sb_mz_response){sb_copy(arena, input->name),
                                     .rest = events[rest] ? sb_copy(arena, events[rest]) : NULL});
        }
        sb_mz_event_band own = {band->from, sb_copy(arena, events[band->result]), band->result == rest};
        SB_PUSH(arena, &SB_LAST(responses).bands, own);
    }
    return responses;
}

static bool needs_binary(const sb_scene *scene) {
    SB_EACH (const sb_mesh, mesh, scene->meshes) {
        sb_box box = sb_mesh_box(mesh);
        if (!sb_box_is_empty(&box) && sb_length(sb_sub(box.max, box.min)) > LONGEST_T3D_EDGE_M)
            return true;
    }
    return false;
}

static bool shows_anything(const sb_mz_submodels *submodels) {
    SB_EACH (const sb_mz_submodel, part, submodels->list)
        if (part->mesh.vertices.count || part->type == SB_MZ_SPOT)
            return true;
    return false;
}

static bool afford(sb_exporter *exporter, const sb_model *model) {
    const sb_scene *whole = exporter->scene;
    exporter->scene = sb_model_scene(model);
    bool afforded = sb_export_afford_every_copy(exporter);
    exporter->scene = whole;
    return afforded;
}

static void add_files(placer *p, sb_mz_writer *writer, written_kind *kind) {
    sb_mz_world *w = p->world;
    const char *file = sb_sprintf(w->arena, "%smodels/%s", w->root, kind->model);
    sb_bytes model = (writer->binary ? sb_mz_e3d_bytes : sb_mz_t3d_bytes)(writer->arena, &writer->submodels);
    SB_UNSHARE(w->arena, &model);
    sb_export_beside(p->exporter, file, model);
    if (p->exporter->place && !writer->binary)
        sb_mz_report_hiding_e3d(&p->disk, SB_LAST(p->exporter->outputs).path, p->exporter->diags);

    const char *name = sb_sprintf(w->arena, "%s/%s", w->title, kind->name);
    sb_mz_include include = sb_mz_write_include(writer, name);
    if (!(kind->has_include = include.text.count > 0))
        return;
    SB_UNSHARE(w->arena, &include.text);
    sb_export_beside(p->exporter, sb_sprintf(w->arena, "%sscenery/%s.inc", w->root, name), include.text);
    kind->responses = responses_of(w->arena, &writer->survey, include.events);
}

static bool write_kind(placer *p, const sb_railway_kind *source, written_kind *kind) {
    sb_mz_world *w = p->world;
    sb_arena *scratch = sb_arena_child(w->arena);
    sb_railway_model own = sb_railway_model_of(w->railway, scratch, source);
    if (!own.model || !afford(p->exporter, own.model))
        return false;
    kind->name = sb_unique_name(w->arena, &p->names, sb_mz_event_name(w->arena, source->name));
    kind->model =
        sb_sprintf(w->arena, "%s/%s.%s", w->title, kind->name, needs_binary(sb_model_scene(own.model)) ? "e3d" : "t3d");
    sb_mz_layout layout = {.root = w->root, .model = kind->model, .title = w->title, .in_world = true};
    sb_mz_writer writer = sb_mz_writer_for(p->exporter, scratch, own.model, layout, &p->textures);
    sb_play play = with_no_train(scratch, &own);
    sb_mz_write_model(&writer, &play);
    if (shows_anything(&writer.submodels))
        add_files(p, &writer, kind);
    else
        kind->name = NULL;
    sb_arena_free(scratch);
    return true;
}

// ---- Objects

// The heading, the pitch and the roll, in degrees. A model is turned about Z, then X, then Y.
static sb_vec3 angles_of(const sb_affine *m) {
    double level = hypot(m->z.x, m->z.z);
    sb_vec3 angles = {level > 1e-9 ? atan2(m->z.x, m->z.z) : atan2(-m->x.z, m->x.x), atan2(-m->z.y, level),
                      level > 1e-9 ? atan2(m->x.y, m->y.y) : 0};
    angles = sb_scale(angles, 1e6 / SB_DEGREE);
    return (sb_vec3){rint(angles.x) / 1e6, rint(angles.y) / 1e6, rint(angles.z) / 1e6};
}

static void put_range(sb_writer *out, const sb_railway_object *object) {
    sb_put_u8(out, ' ');
    sb_put_decimals(out, (double[]){object->far_m > 0 ? object->far_m : -1, object->near_m}, 2, " ");
}

static void put_node(sb_mz_world *w, const sb_railway_object *object, const written_kind *kind) {
    sb_writer *out = &w->models;
    sb_vec3 angles = angles_of(&object->place);
    sb_put_text(out, "node");
    put_range(out, object);
    sb_put_text(out, " none model");
    sb_mz_put_point(w, out, object->place.origin);
    sb_put_u8(out, ' ');
    sb_put_decimals(out, &angles.x, 1, "");
    sb_print(out, " %s none", kind->model);
    if (angles.y != 0 || angles.z != 0) {
        sb_put_text(out, " angles ");
        sb_put_decimals(out, (double[]){angles.y, angles.x, angles.z}, 3, " ");
    }
    sb_put_text(out, " endmodel\r\n");
}

static void put_include(sb_mz_world *w, const sb_mz_actor *actor, const written_kind *kind) {
    sb_writer *out = &w->models;
    sb_print(out, "include %s/%s.inc %s", w->title, kind->name, actor->name);
    sb_mz_put_point(w, out, actor->object->place.origin);
    sb_put_u8(out, ' ');
    sb_put_vector(out, angles_of(&actor->object->place), " ");
    put_range(out, actor->object);
    sb_put_text(out, " end\r\n");
}

bool sb_mz_place_models(sb_mz_world *world, sb_mz_actors *actors) {
    const sb_railway *railway = world->railway;
    sb_arena *arena = world->arena;
    placer p = {world, railway->exporter, sb_mz_textures_new(arena), {.arena = arena}, sb_files_on(arena, NULL)};
    written_kind *kinds = SB_NEW(arena, written_kind, railway->kinds.count);
    for (uint32_t i = 0; i < railway->kinds.count; i++)
        if (!write_kind(&p, &railway->kinds.at[i], &kinds[i]))
            return false;
    SB_EACH (const sb_railway_object, object, railway->objects) {
        const written_kind *kind = &kinds[object->kind];
        if (kind->has_include) {
            const char *name = sb_sprintf(arena, "m%u_%s", actors->count + 1, kind->name);
            SB_PUSH(arena, actors, (sb_mz_actor){object, name, kind->responses});
            put_include(world, &SB_LAST(*actors), kind);
        } else if (kind->name) {
            put_node(world, object, kind);
        }
    }
    return true;
}
