#include "base/os/building.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

static const char *cannot_open(void) {
    return errno == ENOSPC || errno == EDQUOT  ? "the disk is full"
           : errno == EACCES || errno == EROFS ? "permission denied"
                                               : "it cannot be opened";
}

static void close_file(void *file) {
    close(*(int *)file);
}

const char *sb_os_lock(sb_arena *arena, const char *path, void (*waiting)(void *context), void *context) {
    int *file = SB_NEW(arena, int, 1);
    *file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    if (*file < 0)
        return cannot_open();
    sb_defer(arena, close_file, file);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(*file, F_SETLK, &whole) == 0)
        return NULL;
    waiting(context);
    while (fcntl(*file, F_SETLKW, &whole) != 0)
        if (errno != EINTR)
            return "the disk has no locks";
    return NULL;
}

const char *sb_os_append(const char *path, sb_bytes bytes) {
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    if (file < 0)
        return cannot_open();
    bool whole = write(file, bytes.at, bytes.count) == (ssize_t)bytes.count;
    return close(file) == 0 && whole ? NULL : "the disk is full";
}

void sb_os_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

bool sb_os_is_link(const char *path) {
    struct stat s;
    return lstat(path, &s) == 0 && S_ISLNK(s.st_mode);
}

int64_t sb_os_time_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void sb_os_sleep(double seconds) {
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

uint32_t sb_os_terminal_width(void) {
    const char *kind = getenv("TERM");
    struct winsize size;
    if (!isatty(STDOUT_FILENO) || (kind && strcmp(kind, "dumb") == 0))
        return 0;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static void restore_locale(void *earlier) {
    freelocale(uselocale(earlier));
}

void sb_os_speak_utf8(sb_arena *arena) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
    if (utf8)
        sb_defer(arena, restore_locale, uselocale(utf8));
}
