#include "formats/page/page_format.h"

#include "base/number.h"
#include "base/os/os.h"
#include "base/os/process.h"
#include "formats/page/browser_media.h"
#include "io/base64.h"
#include "io/json_write.h"
#include "io/markup.h"
#include "io/url.h"

#define PLAYER_NAME "simplay.js"
#define UNTIL_IT_PLAYS "<p>Loading&hellip; If this stays, JavaScript is off, or the page has not come whole.</p>\n"

// A browser's strings have a greatest length, so the package is cut into pieces of this many bytes.
enum { PIECE_BYTES = 3 << 20 };

static const char head[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                           "<link rel=\"icon\" href=\"data:,\">\n"
                           "<style>\n"
                           "html { color-scheme: dark; background: #171a21; font: 16px system-ui, sans-serif }\n"
                           "sim-play { position: fixed; inset: 0; height: 100%; min-height: 0; aspect-ratio: auto }\n"
                           "sim-play:not(:defined) { display: grid; place-content: center; padding: 2rem }\n"
                           "</style>\n";

// ---- The player

const char *sb_find_web_player(sb_arena *arena) {
    static const char *const places[] = {PLAYER_NAME, "../share/simbake/" PLAYER_NAME}; // in the Windows zip; elsewhere
    const char *own = sb_os_own_path(arena);
    for (size_t i = 0; own && i < SB_COUNT(places); i++) {
        const char *path = sb_path_normal(arena, sb_path_join(arena, sb_path_folder(arena, own), places[i]));
        if (sb_os_stat(path).kind == SB_FILE_PLAIN)
            return path;
    }
    return NULL;
}

static bool has_player(const sb_exporter *exporter) {
    return sb_find_web_player(exporter->arena) ||
           sb_fail(exporter->diags, SB_DIAG_UNSUPPORTED, sb_in_file(exporter->path),
                   "this build has no web player, so it cannot write pages; `./run web` builds one, and the Debian "
                   "package and the Windows zip include it");
}

static bool read_player(const sb_exporter *exporter, sb_bytes *player) {
    const char *path = sb_find_web_player(exporter->arena);
    const char *problem = path ? sb_os_read(exporter->arena, path, player) : "it has gone";
    return !problem ||
           sb_fail(exporter->diags, SB_DIAG_CANNOT_READ, sb_in_file(path), "cannot read the web player: %s", problem);
}

// ---- The element's attributes

static void put_attribute(sb_writer *out, const char *name, const char *value) {
    sb_print(out, " %s=\"%s\"", name, sb_markup_text(out->arena, value));
}

static const char *settings_text(sb_arena *arena, const sb_play *play) {
    sb_writer out = {.arena = arena};
    for (size_t i = 0; i < play->setting_count; i++)
        sb_print(&out, "%s%s=%s", i ? "; " : "", play->settings[i].name, sb_number_text(play->settings[i].value).at);
    return sb_writer_text(&out);
}

// An object for each row, with `t` and the cells that are not empty, from left to right.
static const char *drive_text(sb_arena *arena, const sb_drive *drive) {
    sb_writer out = {.arena = arena};
    sb_json json = {.out = &out};
    sb_json_array(&json, NULL);
    for (size_t row = 0; row < drive->times.count; row++) {
        const double *cells = drive->cells.at + row * drive->columns.count;
        sb_json_object(&json, NULL);
        sb_json_number(&json, "t", drive->times.at[row]);
        for (uint32_t column = 0; column < drive->columns.count; column++)
            if (!isnan(cells[column]))
                sb_json_number(&json, drive->columns.at[column], cells[column]);
        sb_json_end_object(&json);
    }
    sb_json_end_array(&json);
    return sb_writer_text(&out);
}

static void put_play(sb_writer *out, const sb_play *play) {
    if (play->setting_count)
        put_attribute(out, "set", settings_text(out->arena, play));
    if (play->drive)
        put_attribute(out, "drive", drive_text(out->arena, play->drive));
    if (play->has_clock)
        put_attribute(out, "clock", sb_number_text(play->clock_s).at);
    if (play->rate_hz != SB_DEFAULT_RATE_HZ)
        put_attribute(out, "rate", sb_number_text(play->rate_hz).at);
}

// Only these pass, since a pipeline file from a stranger could otherwise give the element a script.
#define LOOKS                                                                                                          \
    "view focus yaw pitch zoom distance target eye fov spin background shadows variant memory showcase paused mute"

static bool put_looks(sb_writer *out, const sb_exporter *exporter) {
    const char *given = sb_option_get(exporter->options, "attributes");
    for (sb_str rest = sb_str_of(given ? given : ""), value, name; rest.size;) {
        sb_str_cut(&rest, ';', &value);
        sb_str_cut(&value, '=', &name);
        name = sb_str_trim(name);
        if (name.size && !sb_str_among_nocase(name, LOOKS, ' '))
            return sb_fail(exporter->diags, SB_DIAG_BAD_VALUE, SB_NOWHERE,
                           "the option `attributes` has '%.*s'; expected NAME=VALUE; ... with names among: " LOOKS,
                           SB_FMT(name));
        if (name.size)
            put_attribute(out, sb_str_lower(out->arena, name), sb_str_copy(out->arena, sb_str_trim(value)));
    }
    return true;
}

// Starting a run reports the settings and columns that the scene does not use, which the page would do too late.
static bool check_play(const sb_exporter *exporter) {
    if (exporter->options->has_duration)
        sb_warn(exporter->diags, SB_DIAG_USAGE, SB_NOWHERE, "a page plays on for ever; --duration is ignored");
    if (!exporter->play.setting_count && !exporter->play.drive)
        return true;
    sb_arena *scratch = sb_arena_child(exporter->arena);
    const sb_model *model =
        sb_model_new(scratch, exporter->scene, exporter->scene->entries.at[0].asset, exporter->diags);
    if (model)
        sb_run_start(scratch, model, &exporter->play, exporter->diags);
    sb_arena_free(scratch);
    return model;
}

// ---- The page

static bool build_package(const sb_exporter *exporter, sb_bytes *package) {
    sb_exporter inner = *exporter;
    inner.scene = sb_with_browser_media(exporter->arena, exporter->scene);
    inner.outputs = (sb_outputs){0};
    if (!sb_format_named("package")->write(&inner))
        return false;
    *package = inner.outputs.at[0].bytes;
    return true;
}

// These two finish the element, whose start tag is open, and add the player.
static void embed(sb_writer *out, sb_bytes package, sb_bytes player) {
    SB_RESERVE(out->arena, &out->bytes, (size_t)package.count / 1000 * 1334 + player.count + 4096);
    sb_put_text(out, ">\n" UNTIL_IT_PLAYS);
    for (size_t at = 0; at < package.count; at += PIECE_BYTES) {
        sb_arena *scratch = sb_arena_child(out->arena);
        sb_put_text(out, "<script type=\"application/octet-stream\">");
        sb_put_text(out,
                    sb_base64_encode(scratch, sb_bytes_of(package.at + at, SB_MIN(package.count - at, PIECE_BYTES))));
        sb_put_text(out, "</script>\n");
        sb_arena_free(scratch);
    }
    sb_put_text(out, "</sim-play>\n<script>\n");
    sb_put(out, player.at, player.count);
    sb_put_text(out, "</script>\n");
}

static void refer(sb_writer *out, sb_exporter *exporter, sb_bytes package, sb_bytes player) {
    sb_arena *arena = exporter->arena;
    const char *shared = exporter->options->texture_folder;
    const char *package_name = sb_sprintf(arena, "%.*s.sbpk", SB_FMT(sb_path_stem(sb_export_namesake(exporter))));
    const char *player_name = sb_path_normal(arena, sb_path_join(arena, shared ? shared : "", PLAYER_NAME));
    sb_export_beside(exporter, package_name, package);
    sb_export_shared(exporter, player_name, player);
    put_attribute(out, "src", sb_url_escape(arena, package_name, "/"));
    sb_put_text(out, ">\n" UNTIL_IT_PLAYS "</sim-play>\n<script");
    put_attribute(out, "src", sb_url_escape(arena, player_name, "/"));
    sb_put_text(out, "></script>\n");
}

static bool write_page(sb_exporter *exporter) {
    sb_writer out = {.arena = exporter->arena};
    sb_print(&out, "%s<title>%s</title>\n", head, sb_markup_text(exporter->arena, exporter->scene->entries.at[0].name));
    sb_put_text(&out, "<sim-play id=\"simplay\" autofocus");
    put_play(&out, &exporter->play);
    sb_bytes player = {0}, package = {0};
    if (!put_looks(&out, exporter) || !check_play(exporter) || !read_player(exporter, &player) ||
        !build_package(exporter, &package))
        return false;
    if (sb_option_is(exporter->options, "embed", "off"))
        refer(&out, exporter, package, player);
    else
        embed(&out, package, player);
    sb_put_text(&out, "</html>\n");
    sb_export_main(exporter, out.bytes);
    return true;
}

static const sb_format_option options[] = {
    {"embed", "on|off", "off puts the package and " PLAYER_NAME " beside the page, which then needs a server"},
    {"attributes", "LIST", "how the page opens, such as 'yaw=200; pitch=15; shadows'"},
    {0},
};

const sb_format sb_format_page = {
    .name = "page",
    .title = "a web page that plays it",
    .extensions = "html",
    .can_write = has_player,
    .write = write_page,
    .bake = SB_BAKE_PACKAGE,
    .shading = SB_SHADING_FULL,
    .deforms = true,
    .textures = SB_TEXTURES_SMALL,
    .plays = true,
    .options = options,
};
