#include "simplay/session.h"

#include "simbake/base/interrupts.h"
#include "simbake/common/terminal.h"

#define POLL_S 0.1
#define QUIET_S 0.5

session *session_new(sb_arena *arena, player *p) {
    session *s = SB_NEW(arena, session, 1);
    *s = (session){.arena = arena, .player = p};
    snprintf(s->export_home, sizeof s->export_home, "%s", export_home(arena));
    return s;
}

// ---- Requests

void session_cancel(session *s) {
    if (s->coming)
        sb_arena_free(s->coming->arena);
    s->coming = NULL;
    s->refreshing = false;
}

void session_open(session *s, const request *asked) {
    document *next = document_open(s->arena, asked); // which may be the request of the one that it replaces
    session_cancel(s);
    s->coming = next;
    s->asked_s = sb_os_now();
}

void session_choose(session *s, const request *among, uint32_t choice) {
    request asked = *among;
    asked.asset = asked.choices.at[choice];
    session_open(s, &asked);
}

bool session_step_choice(session *s, int step) {
    const document *from = s->coming ? s->coming : s->shown;
    uint32_t count = from && from->asked.asset ? from->asked.choices.count : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(from->asked.choices.at[i], from->asked.asset) == 0) {
            session_choose(s, &from->asked, (i + count + step) % count);
            return true;
        }
    }
    return false;
}

void session_refresh(session *s) {
    if (!s->shown)
        return;
    session_open(s, &s->shown->asked);
    s->refreshing = true;
}

bool session_has_news(const session *s) {
    const document *d = s->coming;
    bool slow = sb_os_now() > s->asked_s + QUIET_S && s->card != CARD_EXPORT;
    return d && (!s->refreshing || d->state == DOCUMENT_FAILED || slow);
}

// From a choice that has failed, the way back leads to the others.
bool session_back_out(session *s) {
    bool had_card = s->coming || (s->shown && s->card != CARD_NONE);
    if (s->coming && s->coming->state == DOCUMENT_FAILED && s->coming->asked.choices.count && !s->refreshing)
        s->coming->state = DOCUMENT_AMBIGUOUS;
    else if (s->coming)
        session_cancel(s);
    else
        s->card = CARD_NONE;
    return had_card;
}

void session_drop_export(session *s) {
    if (s->export)
        sb_arena_free(s->export->arena);
    s->export = NULL;
}

void session_export(session *s, const export_target *target) {
    const playback *now = s->player->now.playback;
    request what = s->shown->asked;
    if (!s->shown->bake && sb_package_asset_count(now->package) > 1)
        what.asset = playback_name(now);
    session_drop_export(s);
    const char *home = *s->export_home ? s->export_home : export_home(s->arena);
    s->export = export_start(s->arena, &what, sb_model_genre(now->model), target, home);
    if (!s->export->task->running)
        task_print_findings(s->export->task);
}

// ---- Results

static bool outputs_spare_sources(const session *s, const document *d) {
    sb_diags *diags = sb_diags_in(d->arena);
    bool spared = !d->bake || player_outputs_spare(d->arena, s->player->options, &d->bake->sources, diags);
    print_diags(diags, 0);
    return spared;
}

// An editor's backups also change a folder and cause a bake, so the same package is not loaded twice in a row.
static bool play(session *s, document *next) {
    if (!outputs_spare_sources(s, next))
        return false;
    if (!s->refreshing)
        return player_open_file(s->player, next->package, next->bake ? NULL : next->asked.asset);
    return document_take_package(next, s->shown) || player_reload(s->player, next->package);
}

static void report_findings(session *s) {
    const task *bake = s->coming->bake;
    if (!bake && !s->refreshing)
        s->card = CARD_NONE;
    if (!bake || (s->refreshing && task_same_findings(bake, s->shown->bake)))
        return;
    task_print_findings(bake);
    bool warns = false;
    SB_EACH (const finding, found, bake->findings)
        warns |= found->severity > SB_NOTE;
    if (s->coming->state == DOCUMENT_READY && (!s->refreshing || s->card != CARD_EXPORT))
        s->card = warns ? CARD_FINDINGS : CARD_NONE;
}

static void take_over(session *s) {
    document *next = s->coming;
    if (!play(s, next)) {
        s->player->failed |= s->needs_first;
        session_cancel(s);
        return;
    }
    if (s->shown)
        sb_arena_free(s->shown->arena);
    if (!s->refreshing && s->export && !s->export->task->running)
        session_drop_export(s);
    s->shown = next;
    s->coming = NULL;
    s->refreshing = s->needs_first = false;
}

static void finish_opening(session *s) {
    document_state state = s->coming->state;
    if (state != DOCUMENT_AMBIGUOUS || s->player->options->screenshot)
        report_findings(s);
    if (state == DOCUMENT_READY)
        take_over(s);
    else if (state == DOCUMENT_AMBIGUOUS)
        player_say(s->player, "choose one of %u assets", s->coming->asked.choices.count);
    s->player->failed |= s->needs_first && state == DOCUMENT_FAILED;
    s->needs_first = false;
}

// What was found on opening would hide what the export has lost.
static void finish_export(session *s) {
    task *t = s->export->task;
    if (s->shown->bake)
        task_drop_known_findings(t, s->shown->bake);
    task_print_findings(t);
    if (t->succeeded)
        player_say(s->player, "exported %s", s->export->file);
    s->card = CARD_EXPORT;
}

// A source that could not be baked is watched too, since the user may be mending it.
static void follow_edits(session *s) {
    if (s->coming && s->coming->state == DOCUMENT_FAILED && document_was_edited(s->coming)) {
        bool refreshing = s->refreshing;
        session_open(s, &s->coming->asked);
        s->refreshing = refreshing;
    } else if (!s->coming && s->shown && document_was_edited(s->shown)) {
        session_refresh(s);
    }
}

bool session_update(session *s) {
    follow_edits(s);
    bool opening = s->coming && s->coming->state <= DOCUMENT_READY, exporting = s->export && s->export->task->running;
    if (exporting && !task_poll(s->export->task, 0))
        finish_export(s);
    if (opening && !document_poll(s->coming, 0))
        finish_opening(s);
    return opening || exporting;
}

bool session_wait(session *s) {
    while (document_poll(s->coming, POLL_S))
        if (sb_interrupted())
            return false;
    finish_opening(s);
    return s->shown;
}
