// For the types in a folder's entries.
#define _DEFAULT_SOURCE  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define _DARWIN_C_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "base/os/os.h"

#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

// macOS refuses to read or write more than INT_MAX bytes in one call.
enum { MOST_AT_ONCE = 1 << 30 };

static const char not_ordinary[] = "it is not an ordinary file";

// Our own words, since strerror's follow the locale and are not safe across threads.
static const char *last_error(void) {
    switch (errno) {
    case ENOENT: return "no such file or folder";
    case EACCES:
    case EPERM: return "permission denied";
    case EISDIR: return "it is a folder";
    case ENXIO: return not_ordinary;
    case ENOTDIR:
    case EEXIST: return "a file stands where a folder should be";
    case ENOTEMPTY: return "the folder is not empty";
    case ENOSPC:
    case EDQUOT: return "the disk is full";
    case EFBIG: return "the file would be too large";
    case EROFS: return "the disk is read-only";
    case ENAMETOOLONG: return "the name is too long";
    case ELOOP: return "too many links";
    case EMFILE:
    case ENFILE: return "too many open files";
    case ENOMEM: return "out of memory";
    default: return "input/output error";
    }
}

static const char *or_here(const char *path) {
    return *path ? path : ".";
}

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

sb_file_info sb_os_stat(const char *path) {
    struct stat s;
    if (stat(or_here(path), &s) != 0)
        return (sb_file_info){.kind = SB_FILE_MISSING};
    return (sb_file_info){
        .kind = S_ISREG(s.st_mode)   ? SB_FILE_PLAIN
                : S_ISDIR(s.st_mode) ? SB_FILE_FOLDER
                                     : SB_FILE_SPECIAL,
        .size = (uint64_t)s.st_size,
        .device = s.st_dev,
        .inode = s.st_ino,
        .modified_ns = nanoseconds(s.st_mtim),
        .changed_ns = nanoseconds(s.st_ctim),
    };
}

static const char *read_into(int file, sb_bytes *bytes, size_t size) {
    while (bytes->count < size) {
        ssize_t got = read(file, bytes->at + bytes->count, SB_MIN(size - bytes->count, MOST_AT_ONCE));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return last_error();
        bytes->count += (uint32_t)SB_MAX(got, 0);
    }
    bytes->at[bytes->count] = '\0';
    return NULL;
}

static const char *read_all(sb_arena *arena, int file, sb_bytes *bytes) {
    struct stat s;
    if (fstat(file, &s) != 0)
        return last_error();
    if (!S_ISREG(s.st_mode))
        return S_ISDIR(s.st_mode) ? "it is a folder" : not_ordinary;
    if ((uint64_t)s.st_size > SB_LIMIT_FILE_BYTES)
        return "it is larger than 2 GiB (SB_LIMIT_FILE_BYTES)";
    *bytes = (sb_bytes){.at = sb_alloc_raw(arena, (size_t)s.st_size + 1, 1)};
    return read_into(file, bytes, (size_t)s.st_size);
}

static void close_file(void *file) {
    close(*(const int *)file);
}

// The file is asked what it is once it is open, so that its path is walked only once.
const char *sb_os_read(sb_arena *arena, const char *path, sb_bytes *bytes) {
    sb_arena *scope = sb_arena_child(arena);
    int *file = SB_NEW(scope, int, 1);
    *file = open(or_here(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*file >= 0)
        sb_defer(scope, close_file, file);
    const char *error = *file < 0 ? last_error() : read_all(arena, *file, bytes);
    sb_arena_free(scope);
    return error;
}

static void close_folder(void *folder) {
    closedir(folder);
}

// Only errno tells a folder that cannot be read to its end from one that has ended.
static const struct dirent *next_entry(DIR *stream, const char **error) {
    errno = 0;
    const struct dirent *entry = readdir(stream);
    *error = !entry && errno ? last_error() : NULL;
    return entry;
}

static sb_file_kind listed_kind(const struct dirent *entry) {
    return entry->d_type == DT_REG ? SB_FILE_PLAIN : entry->d_type == DT_DIR ? SB_FILE_FOLDER : SB_FILE_MISSING;
}

const char *sb_os_survey(sb_arena *arena, const char *folder, sb_folder_entries *entries) {
    *entries = (sb_folder_entries){0};
    sb_arena *scope = sb_arena_child(arena);
    DIR *stream = opendir(or_here(folder));
    const char *error = stream ? NULL : last_error();
    if (stream) {
        sb_defer(scope, close_folder, stream);
        for (const struct dirent *entry; (entry = next_entry(stream, &error));)
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                SB_PUSH(arena, entries, (sb_folder_entry){sb_copy(arena, entry->d_name), listed_kind(entry)});
    }
    sb_arena_free(scope);
    return error;
}

const char *sb_os_real_path(sb_arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(or_here(path), real) ? sb_copy(arena, real) : NULL;
}

const char *sb_os_make_folder(sb_arena *arena, const char *folder) {
    if (sb_os_stat(folder).kind == SB_FILE_FOLDER)
        return NULL;
    const char *parent = sb_path_folder(arena, folder);
    const char *error = strcmp(parent, folder) != 0 ? sb_os_make_folder(arena, parent) : NULL;
    if (error || mkdir(folder, 0777) == 0)
        return error;
    error = last_error();
    return sb_os_stat(folder).kind == SB_FILE_FOLDER ? NULL : error; // another process may have made it
}

static const char *write_all(int file, sb_bytes bytes) {
    for (size_t done = 0; done < bytes.count;) {
        ssize_t put = write(file, bytes.at + done, SB_MIN(bytes.count - done, MOST_AT_ONCE));
        if (put < 0 && errno != EINTR)
            return last_error();
        done += (size_t)SB_MAX(put, 0);
    }
    return NULL;
}

const char *sb_os_write_beside(sb_arena *arena, const char *path, sb_bytes bytes, const char **temporary) {
    int file = -1;
    for (unsigned attempt = 0; file < 0; attempt++) {
        *temporary = sb_sprintf(arena, "%s.%ld-%u.part", path, (long)getpid(), attempt);
        file = open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 && errno != EEXIST)
            return last_error();
    }
    const char *error = write_all(file, bytes);
    if (close(file) != 0 && !error)
        error = last_error();
    if (error)
        unlink(*temporary);
    return error;
}

const char *sb_os_rename(const char *from, const char *to) {
    return rename(from, to) == 0 ? NULL : last_error();
}

const char *sb_os_remove(const char *path) {
    return remove(path) == 0 ? NULL : last_error();
}
