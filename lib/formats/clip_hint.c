#include "formats/clip_hint.h"

#include "base/number.h"

// The first row that fits counts. Words are separated by spaces, and each also stands for its plural.
static const struct {
    const char *subjects;
    const char *qualifiers; // optional: the name needs one of these too
    const char *formula;
    const char *reversed; // optional: for a clip that closes or lowers its subject
} hints[] = {
    {"door", "right r", "rightDoors", "1-rightDoors"},
    {"door", NULL, "leftDoors", "1-leftDoors"},
    {"pantograph panto collector", NULL, "pantographState==1", "pantographState!=1"},
    {"wiper wipe", NULL, "wiperPosition/100"},
    {"speedometer speedo", NULL, "speedometer/30"},
    {"throttle controller power", NULL, "powerNotch/powerNotches"},
    {"reverser", NULL, "(reverserNotch+1)/2"},
    {"brake", "handle lever notch", "brakeNotchLinear/brakeNotchesLinear"},
    {"brake", NULL, "brakeCylinder/440000"},
    {"reservoir", "main", "mainReservoir/900000"},
    {"wheel wheelset axle rod", NULL, "mod[odometer/2.5,1]"},
    {"horn whistle bell", NULL, "klaxon>0"},
    {"barrier boom gate crossing", NULL, "abs[trackDistance]<200"},
    {"signal semaphore", NULL, "section>0"},
    {"headlight headlamp", NULL, "headlights>0"},
};
#define REVERSING_WORDS "close closing shut down lower"

// Takes the next run of letters, which also ends before a capital that follows a small letter.
static sb_str next_word(const char **name) {
    const char *start = *name;
    while (*start && !sb_is_letter(*start))
        start++;
    const char *end = start + (*start != 0);
    while (sb_is_letter(*end) && (sb_lower(*end) == *end || sb_lower(end[-1]) != end[-1]))
        end++;
    *name = end;
    return sb_str_between(start, end);
}

static bool has_word(const char *name, const char *words) {
    for (sb_str word = next_word(&name); word.size; word = next_word(&name))
        if (sb_str_among_nocase(word, words, ' ') ||
            (sb_str_ends_nocase(word, "s") && sb_str_among_nocase(sb_str_first(word, word.size - 1), words, ' ')))
            return true;
    return false;
}

const char *sb_hint_for_name(const char *name) {
    for (size_t i = 0; i < SB_COUNT(hints); i++)
        if (has_word(name, hints[i].subjects) && (!hints[i].qualifiers || has_word(name, hints[i].qualifiers)))
            return hints[i].reversed && has_word(name, REVERSING_WORDS) ? hints[i].reversed : hints[i].formula;
    return NULL;
}

static bool follows_clip(const sb_driver *driver, const sb_clip *clip) {
    SB_EACH (const sb_op, op, *sb_driver_source(driver))
        SB_EACH (const sb_track, track, clip->tracks)
            if (op->code == SB_OP_SIGNAL && op->index == track->signal)
                return true;
    return false;
}

const char *sb_clip_hint(sb_arena *arena, const sb_asset *asset, const sb_clip *clip) {
    const char *hint = sb_hint_for_name(clip->name);
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (!hint && driver->node != SB_NONE && follows_clip(driver, clip))
            hint = sb_hint_for_name(sb_sprintf(arena, "%s %s", asset->nodes.at[driver->node].name, clip->name));
    double period_s = fmax(round(clip->length_s * 1000), 1) / 1000;
    return hint ? hint : sb_sprintf(arena, "mod[time/%s,1]", sb_number_text(period_s).at);
}
