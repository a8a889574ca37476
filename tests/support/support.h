// What the unit tests share. Most are a string in, and an exact value or message out.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "builder/formula_text.h"
#include "convert/convert.h"

// Each test gets a fresh one:  static void a_test(void **state) { fixture *f = *state; ... }
typedef struct fixture {
    sb_disk disk; // the files given to add_file(), and the real ones at absolute paths
    sb_arena *arena;
    sb_diags *diags;
    sb_options options;
    sb_outputs files;
} fixture;

int fixture_open(void **state);
int fixture_close(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, fixture_open, fixture_close)

void add_file(fixture *f, const char *path, const char *text);
void add_binary_file(fixture *f, const char *path, sb_bytes bytes);
// The path of a file below tests/data.
const char *data_file(fixture *f, const char *name);

// Reads a file with the fixture's options. import_file() fails the test where try_import() returns NULL.
sb_scene *try_import(fixture *f, const char *path);
sb_scene *import_file(fixture *f, const char *path);
// Makes the builder's asset the scene's entry, and checks the scene.
sb_scene *finish_scene(fixture *f, sb_builder *builder);
// Writes the scene in the format that `path` names, as files of the fixture; returns the main one's bytes.
sb_bytes export_file(fixture *f, const sb_scene *scene, const char *path);

// A run of the scene's main asset with the fixture's options, before its first step.
sb_run start_run(fixture *f, const sb_scene *scene);
// These fail the test if there is no such name.
void set_input(sb_run *run, const char *name, double value);
double get_signal(sb_run *run, const char *name);
const sb_pose *get_pose(sb_run *run, const char *node);

// Reads the bytes as the file `path`: cut at every length, and with each byte changed in turn. Each time there must be
// a valid scene that can be stepped, or an error that blames the file.
void assert_survives_damage(fixture *f, const char *path, sb_bytes bytes);

// The diagnostics so far as the command line prints them, a line each.
const char *diags_text(fixture *f);

#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_vec3(actual, x, y, z, tolerance) check_vec3(actual, (sb_vec3){x, y, z}, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
// Some diagnostic's line holds `part`.
#define assert_reported(f, part) assert_contains(diags_text(f), part)
#define assert_quiet(f) assert_string_equal(diags_text(f), "")

// Unlike cmocka's own, this tells the analyser that the test ends here.
_Noreturn void fail_test(const char *why, const char *file, int line);
void check_near(double actual, double expected, double tolerance, const char *file, int line);
void check_vec3(sb_vec3 actual, sb_vec3 expected, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
