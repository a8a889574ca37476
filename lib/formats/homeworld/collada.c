#include "formats/homeworld/collada.h"

#include "base/number.h"

sb_dae_item *sb_dae_find(const sb_dae *dae, const char *kind, const char *url) {
    if (!url)
        return NULL;
    uint32_t index = sb_map_get(&dae->ids, sb_str_of(sb_sprintf(dae->arena, "%s %s", kind, url + (*url == '#'))));
    return index == SB_NONE ? NULL : &dae->items.at[index];
}

// Some exporters print numbers in their user's locale.
static bool read_decimal_comma(const sb_dae *dae, sb_location where, sb_str word, double *number) {
    char text[64], *comma = word.size < sizeof text ? memchr(memcpy(text, word.at, word.size), ',', word.size) : NULL;
    if (!comma)
        return false;
    *comma = '.';
    if (!sb_number_parse((sb_str){text, word.size}, number))
        return false;
    sb_warn_once(dae->diags, SB_DIAG_SEPARATOR, where,
                 "numbers have decimal commas; they are read here, but COLLADA allows only a point");
    return true;
}

sb_dae_numbers sb_dae_numbers_of(const sb_dae *dae, const sb_xml *element) {
    sb_dae_numbers numbers = {0};
    for (const char *at = element ? element->text : ""; *at;) {
        sb_str word = {at, strcspn(at, " \t\r\n")};
        double number;
        bool read =
            sb_number_scan(word, &number) == word.size || read_decimal_comma(dae, element->where, word, &number);
        if (!read || !(fabs(number) < 1e30)) {
            sb_warn(dae->diags, SB_DIAG_BAD_NUMBER, element->where, "'%.*s' is not a number; 0 is used", SB_FMT(word));
            number = 0;
        }
        SB_PUSH(dae->arena, &numbers, number);
        at += word.size + strspn(at + word.size, " \t\r\n");
    }
    return numbers;
}

const sb_xml *sb_dae_input(const sb_xml *parent, const char *semantic) {
    for (uint32_t i = 0; parent && i < parent->children.count; i++) {
        const sb_xml *input = &parent->children.at[i];
        if (sb_xml_is_nocase(input, "input") && strcmp(sb_xml_get_or(input, "semantic", ""), semantic) == 0)
            return input;
    }
    return NULL;
}

sb_dae_source sb_dae_source_of(const sb_dae *dae, const sb_xml *input, uint32_t width) {
    sb_dae_item *item = sb_dae_find(dae, "source", sb_xml_get(input, "source"));
    if (!item)
        return (sb_dae_source){0};
    if (!item->read)
        item->numbers = sb_dae_numbers_of(dae, sb_xml_child(item->element, "float_array"));
    item->read = true;
    const sb_xml *accessor = sb_xml_child(sb_xml_child(item->element, "technique_common"), "accessor");
    uint32_t stride = (uint32_t)sb_clamp(sb_xml_number(accessor, "stride", width, dae->diags), 1, 64);
    return (sb_dae_source){
        .at = item->numbers.at, .count = stride < width ? 0 : item->numbers.count / stride, .stride = stride};
}

// A value may hold brackets and underscores, so it ends only where the name does or the next field begins.
static bool ends_value(const char *at) {
    if (at[0] != ']' || at[1] != '_')
        return false;
    for (at += 2; sb_is_letter(*at);)
        at++;
    return *at == '[';
}

const char *sb_dae_field(sb_arena *arena, const char *name, const char *key) {
    for (const char *open; (open = strchr(name, '['));) {
        const char *close = open;
        while (*close && !ends_value(close))
            close++;
        bool last = !*close;
        close = last ? strrchr(open, ']') : close;
        if (close && sb_str_is_nocase(sb_str_between(name, open), key))
            return sb_str_copy(arena, sb_str_between(open + 1, close));
        if (last)
            break;
        name = close + 2;
    }
    return NULL;
}
