// measure REPORT COMMAND...: runs the command, and writes its wall seconds, CPU seconds and peak kilobytes to REPORT.
//
// Linux counts in a child's peak what its parent held when it forked, so the parent must be as small as this.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int fail(const char *what) {
    perror(what);
    return CANNOT_RUN;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: measure REPORT COMMAND...\n", stderr);
        return CANNOT_RUN;
    }
    double start_s = now_s();
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        _exit(fail(argv[2]));
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return fail(argv[2]);
    double wall_s = now_s() - start_s;

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    FILE *report = fopen(argv[1], "w");
    if (!report)
        return fail(argv[1]);
    fprintf(report, "%.9f %.6f %ld\n", wall_s, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
            usage.ru_maxrss);
    if (fclose(report) != 0)
        return fail(argv[1]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
