// scan_numbers FILE... [-- FILE...]: the least that reading text objects can cost, as a peer for read_objects.
//
// Each file is opened and read whole into one reused buffer. Every decimal number in it, wherever it stands, is turned
// into a double: its digits are gathered in an integer and scaled by one power of ten. There is no strtod, no
// allocation, no line, word or error handling, and nothing is kept but a sum. Files after -- are only read.
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 26, MOST_DECIMALS = 19 };

static const double powers_of_ten[MOST_DECIMALS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                                        1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

typedef struct totals {
    size_t files, bytes, numbers;
    double sum;
} totals;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *gather_digits(const char *at, uint64_t *digits) {
    for (; is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

// One byte before the text can be read, and a NUL follows it.
static void scan(const char *at, const char *end, totals *all) {
    all->files++;
    all->bytes += (size_t)(end - at);
    size_t numbers = 0;
    double sum = 0;
    while (at < end) {
        if (!is_digit(*at)) {
            at++;
            continue;
        }
        bool negative = at[-1] == '-';
        uint64_t digits = 0;
        const char *fraction = at = gather_digits(at, &digits);
        if (*at == '.')
            at = gather_digits(fraction = at + 1, &digits);
        double size = (double)digits / powers_of_ten[at - fraction < MOST_DECIMALS ? at - fraction : MOST_DECIMALS];
        sum += negative ? -size : size;
        numbers++;
    }
    all->numbers += numbers;
    all->sum += sum;
}

int main(int argc, char **argv) {
    static char buffer[1 + LARGEST_FILE + 1];
    char *text = buffer + 1;
    totals all = {0};
    bool scanning = true;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            scanning = false;
            continue;
        }
        int file = open(argv[i], O_RDONLY);
        ssize_t size = file < 0 ? -1 : read(file, text, LARGEST_FILE);
        if (size < 0) {
            perror(argv[i]);
            return 1;
        }
        close(file);
        text[size] = '\0';
        if (scanning)
            scan(text, text + size, &all);
    }
    printf("%zu files, %zu bytes, %zu numbers, sum %g\n", all.files, all.bytes, all.numbers, all.sum);
    return 0;
}
