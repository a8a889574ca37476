// Objects and bricks are always described by the XML tree of a brick file, as pipelines/bricks.rng defines it. These
// functions read such a tree, make one, and print it.
#pragma once

#include "base/bytes.h"
#include "base/geometry.h"
#include "io/xml.h"

// ---- Reading attributes. An absent one gives the default, and no number is so large that products overflow.

bool sb_attribute_flag(const sb_xml *element, const char *name, bool fallback);
// Reads up to `count` numbers. Those that are missing keep their values.
void sb_attribute_numbers(const sb_xml *element, const char *name, double *numbers, size_t count);
double sb_attribute_number(const sb_xml *element, const char *name, double fallback);
uint32_t sb_attribute_count(const sb_xml *element, const char *name, uint32_t fallback);
sb_vec3 sb_attribute_vector(const sb_xml *element, const char *name, sb_vec3 fallback);
// Three axes and an origin; the default is the identity.
sb_affine sb_attribute_matrix(const sb_xml *element, const char *name);
// The index of the attribute's value in `words`, a space-separated list.
uint32_t sb_attribute_choice(const sb_xml *element, const char *name, const char *words, uint32_t fallback);
// Whether the value is this one word.
bool sb_attribute_is(const sb_xml *element, const char *name, const char *word);
// A list of state numbers, from 1, as a mask.
uint32_t sb_attribute_states(const sb_xml *element, const char *name, uint32_t fallback);

// Takes the next word off a list. Returns false at its end.
bool sb_word_take(sb_str *list, sb_str *word);
// The index of `word` in the space-separated list `words`, or SB_NONE.
uint32_t sb_word_find(const char *words, sb_str word);
// A name as it stands in a list of links: with `_` for each blank.
SB_NEVER_NULL char *sb_link_name(sb_arena *arena, sb_str name);

#define SB_AXIS_WORDS "x y z -x -y -z"
// In the order of a curve's channels.
#define SB_CHANNEL_WORDS                                                                                               \
    "position.x position.y position.z rotation.x rotation.y rotation.z scale.x scale.y scale.z color.r color.g "       \
    "color.b color.a quaternion.x quaternion.y quaternion.z quaternion.w weight"

// ---- Making a tree. Strings are borrowed.

static inline sb_xml sb_element(const char *name, sb_location where) {
    return (sb_xml){.name = name, .text = "", .where = where};
}
// Sets an attribute, unless the value is NULL or empty.
void sb_element_set(sb_arena *arena, sb_xml *element, const char *name, const char *value);
// Sets an attribute to numbers, printed with a float's precision.
void sb_element_set_numbers(sb_arena *arena, sb_xml *element, const char *name, const double *numbers, size_t count);
void sb_element_set_number(sb_arena *arena, sb_xml *element, const char *name, double number);
// Sets an attribute to a vector, unless that equals `unless`.
void sb_element_set_vector(sb_arena *arena, sb_xml *element, const char *name, sb_vec3 vector, sb_vec3 unless);
// Sets an attribute to three axes and an origin, unless they are the identity.
void sb_element_set_matrix(sb_arena *arena, sb_xml *element, const char *name, const sb_affine *matrix);
void sb_element_set_states(sb_arena *arena, sb_xml *element, const char *name, uint32_t mask);
// Sets an attribute to the word at that index of `words`. Returns false if there is none.
bool sb_element_set_choice(sb_arena *arena, sb_xml *element, const char *name, const char *words, int64_t place);

// Writes the tree as indented XML.
void sb_element_print(sb_writer *out, const sb_xml *element, uint32_t depth);
void sb_attribute_print(sb_writer *out, const char *name, const char *value);
