// What a window has open, what it is opening, and what it is exporting.
#pragma once

#include "simplay/export.h"
#include "simplay/player.h"

typedef enum session_card { CARD_NONE, CARD_FINDINGS, CARD_EXPORT } session_card;

typedef struct session {
    sb_arena *arena;
    player *player;
    document *shown;  // that the player plays; NULL at first
    document *coming; // that is being baked, has failed or needs a choice; or NULL
    double asked_s;   // for that, by sb_os_now()
    bool refreshing;  // `coming` is `shown` again, after an edit
    bool needs_first; // if the first document cannot be played, the player fails

    session_card card;
    export_job *export; // the latest, or NULL
    char export_home[1024];
} session;

SB_NEVER_NULL session *session_new(sb_arena *arena, player *p);

// Starts opening something. What is shown plays on until that is ready.
void session_open(session *s, const request *asked);
// The same for one of the choices of the request that is shown or coming.
void session_choose(session *s, const request *among, uint32_t choice);
// The same for the next choice, or with -1 the previous. Returns false if there are no choices.
bool session_step_choice(session *s, int step);
// Reads what is shown again, if anything, and keeps the view.
void session_refresh(session *s);
// Gives up what is coming.
void session_cancel(session *s);
// Whether the user should see what is coming. A bake that follows an edit shows only if it fails, or is slow and
// would not hide an export.
bool session_has_news(const session *s);
// Closes the card that shows. Returns false if there is none.
bool session_back_out(session *s);

void session_export(session *s, const export_target *target);
// Stops the export, or forgets its result.
void session_drop_export(session *s);

// Moves all this on, without waiting. Returns whether there may be something new to draw.
bool session_update(session *s);
// Waits for what is coming and plays it, with no window. Returns false if that fails.
bool session_wait(session *s);
