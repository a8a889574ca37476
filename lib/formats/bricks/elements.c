#include "formats/bricks/elements.h"

#include "base/number.h"
#include "base/unicode.h"

#define LARGEST_NUMBER 1e15
enum { STATE_COUNT = 30 };

bool sb_word_take(sb_str *list, sb_str *word) {
    *list = sb_str_trim(*list);
    size_t size = 0;
    while (size < list->size && !sb_is_space(list->at[size]))
        size++;
    *word = sb_str_first(*list, size);
    *list = sb_str_skip(*list, size);
    return size > 0;
}

uint32_t sb_word_find(const char *words, sb_str word) {
    sb_str list = sb_str_of(words), next;
    for (uint32_t place = 0; sb_word_take(&list, &next); place++)
        if (sb_str_equal(next, word))
            return place;
    return SB_NONE;
}

char *sb_link_name(sb_arena *arena, sb_str name) {
    char *copy = sb_str_copy(arena, name);
    for (char *c = copy; *c; c++)
        if (sb_is_space(*c))
            *c = '_';
    return copy;
}

// ---- Reading attributes

static sb_str value_of(const sb_xml *element, const char *name) {
    return sb_str_trim(sb_str_of(sb_xml_get_or(element, name, "")));
}

bool sb_attribute_flag(const sb_xml *element, const char *name, bool fallback) {
    return sb_attribute_choice(element, name, "false true 0 1", fallback) % 2;
}

void sb_attribute_numbers(const sb_xml *element, const char *name, double *numbers, size_t count) {
    sb_str list = value_of(element, name), word;
    for (size_t i = 0; i < count && sb_word_take(&list, &word); i++)
        if (sb_number_parse(word, &numbers[i]))
            numbers[i] = sb_clamp(numbers[i], -LARGEST_NUMBER, LARGEST_NUMBER);
}

double sb_attribute_number(const sb_xml *element, const char *name, double fallback) {
    sb_attribute_numbers(element, name, &fallback, 1);
    return fallback;
}

uint32_t sb_attribute_count(const sb_xml *element, const char *name, uint32_t fallback) {
    return (uint32_t)sb_clamp(sb_attribute_number(element, name, fallback), 0, UINT32_MAX);
}

sb_vec3 sb_attribute_vector(const sb_xml *element, const char *name, sb_vec3 fallback) {
    double numbers[] = {fallback.x, fallback.y, fallback.z};
    sb_attribute_numbers(element, name, numbers, 3);
    return (sb_vec3){numbers[0], numbers[1], numbers[2]};
}

sb_affine sb_attribute_matrix(const sb_xml *element, const char *name) {
    double numbers[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    sb_attribute_numbers(element, name, numbers, SB_COUNT(numbers));
    sb_affine matrix;
    memcpy(&matrix, numbers, sizeof matrix);
    return matrix;
}

uint32_t sb_attribute_choice(const sb_xml *element, const char *name, const char *words, uint32_t fallback) {
    uint32_t place = sb_word_find(words, value_of(element, name));
    return place == SB_NONE ? fallback : place;
}

bool sb_attribute_is(const sb_xml *element, const char *name, const char *word) {
    return sb_str_equal(value_of(element, name), sb_str_of(word));
}

uint32_t sb_attribute_states(const sb_xml *element, const char *name, uint32_t fallback) {
    uint32_t mask = sb_xml_get(element, name) ? 0 : fallback;
    double state;
    for (sb_str list = value_of(element, name), word; sb_word_take(&list, &word);)
        if (sb_number_parse(word, &state) && state >= 1 && state <= STATE_COUNT)
            mask |= 1U << (uint32_t)(state - 1);
    return mask;
}

// ---- Making a tree

static void set(sb_arena *arena, sb_xml *element, const char *name, const char *value) {
    SB_EACH (sb_xml_attribute, attribute, element->attributes) {
        if (strcmp(attribute->name, name) == 0) {
            attribute->value = value;
            return;
        }
    }
    SB_PUSH(arena, &element->attributes, (sb_xml_attribute){.name = name, .value = value});
}

void sb_element_set(sb_arena *arena, sb_xml *element, const char *name, const char *value) {
    if (value && *value)
        set(arena, element, name, value);
}

void sb_element_set_numbers(sb_arena *arena, sb_xml *element, const char *name, const double *numbers, size_t count) {
    sb_writer text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        double number = isnan(numbers[i]) ? 0 : sb_clamp(numbers[i], -LARGEST_NUMBER, LARGEST_NUMBER);
        sb_put_text(&text, i ? " " : "");
        sb_put_text(&text, sb_float_text((float)number).at);
    }
    set(arena, element, name, sb_writer_text(&text));
}

void sb_element_set_number(sb_arena *arena, sb_xml *element, const char *name, double number) {
    if (number == floor(number) && fabs(number) <= LARGEST_NUMBER)
        set(arena, element, name, sb_sprintf(arena, "%lld", (long long)number));
    else
        sb_element_set_numbers(arena, element, name, &number, 1);
}

void sb_element_set_vector(sb_arena *arena, sb_xml *element, const char *name, sb_vec3 vector, sb_vec3 unless) {
    if (!(sb_length(sb_sub(vector, unless)) < 1e-12))
        sb_element_set_numbers(arena, element, name, (double[]){vector.x, vector.y, vector.z}, 3);
}

void sb_element_set_matrix(sb_arena *arena, sb_xml *element, const char *name, const sb_affine *matrix) {
    double numbers[12];
    memcpy(numbers, matrix, sizeof numbers);
    if (!sb_affine_is_identity(matrix))
        sb_element_set_numbers(arena, element, name, numbers, SB_COUNT(numbers));
}

void sb_element_set_states(sb_arena *arena, sb_xml *element, const char *name, uint32_t mask) {
    sb_writer text = {.arena = arena};
    for (uint32_t bit = 0; bit < STATE_COUNT; bit++)
        if (mask >> bit & 1)
            sb_print(&text, "%s%u", text.bytes.count ? " " : "", bit + 1);
    set(arena, element, name, sb_writer_text(&text));
}

bool sb_element_set_choice(sb_arena *arena, sb_xml *element, const char *name, const char *words, int64_t place) {
    for (sb_str list = sb_str_of(words), word; sb_word_take(&list, &word); place--)
        if (place == 0) {
            set(arena, element, name, sb_str_copy(arena, word));
            return true;
        }
    return false;
}

// ---- Printing

void sb_attribute_print(sb_writer *out, const char *name, const char *value) {
    sb_print(out, " %s=\"", name);
    for (sb_str rest = sb_str_of(value); rest.size;) {
        uint32_t c = sb_utf8_take(&rest);
        const char *entity = c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '"' ? "&quot;" : NULL;
        bool is_forbidden = (c < ' ' && c != '\t' && c != '\n' && c != '\r') || c == 0xFFFE || c == 0xFFFF;
        if (entity || is_forbidden || c == SB_NONE)
            sb_put_text(out, entity ? entity : "?");
        else if (sb_is_control(c))
            sb_print(out, "&#%u;", c);
        else
            sb_put_utf8(out, c);
    }
    sb_put_u8(out, '"');
}

void sb_element_print(sb_writer *out, const sb_xml *element, uint32_t depth) {
    sb_print(out, "%*s<%s", (int)depth * 2, "", element->name);
    SB_EACH (const sb_xml_attribute, attribute, element->attributes)
        sb_attribute_print(out, attribute->name, attribute->value);
    sb_put_text(out, element->children.count ? ">\n" : "/>\n");
    SB_EACH (const sb_xml, child, element->children)
        sb_element_print(out, child, depth + 1);
    if (element->children.count)
        sb_print(out, "%*s</%s>\n", (int)depth * 2, "", element->name);
}
