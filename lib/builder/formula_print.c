// Formulas may be very long, so the printer keeps a stack of its own in place of recursion.
#include "base/number.h"
#include "base/unicode.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "builder/formula_words.h"

// Something still to print: text, or else the subexpression that ends at `op`, in parentheses if it is below `level`.
typedef struct task {
    const char *text;
    uint32_t op;
    sb_level level;
} task;

typedef struct printer {
    sb_arena *scratch;
    const sb_asset *asset;
    const sb_op *ops;
    const uint32_t *starts;
    SB_ARRAY(task) tasks;
    sb_writer out;
} printer;

static void later_text(printer *p, const char *text) {
    SB_PUSH(p->scratch, &p->tasks, (task){.text = text});
}

static void later_operand(printer *p, uint32_t op, sb_level level) {
    SB_PUSH(p->scratch, &p->tasks, (task){.op = op, .level = level});
}

// OpenBVE takes no sign in an exponent, so a small number is written out.
static void put_number(sb_writer *out, double number) {
    sb_digits text = sb_number_text(fabs(number));
    sb_str exponent = sb_str_of(text.at), mantissa;
    int64_t power = 0;
    sb_put_text(out, number < 0 ? "-" : "");
    if (!sb_str_cut(&exponent, 'e', &mantissa) || !sb_integer_scan(exponent, &power) || power >= 0) {
        sb_put_str(out, mantissa);
        if (power)
            sb_print(out, "e%d", (int)power);
        return;
    }
    sb_put_text(out, "0.");
    while (++power < 0)
        sb_put_u8(out, '0');
    sb_put(out, mantissa.at, 1);
    sb_put_str(out, sb_str_skip(mantissa, 2));
}

static void put_name(sb_writer *out, const char *name) {
    bool plain = *name && !sb_is_reserved(sb_str_of(name)) && !sb_first_look_alike(sb_str_of(name)).character;
    for (const char *c = name; *c; c++)
        plain &= sb_is_name_byte(*c, c == name);
    if (plain) {
        sb_put_text(out, name);
        return;
    }
    sb_put_u8(out, '\'');
    for (const char *c = name; *c; c++)
        sb_put(out, *c == '\'' ? "''" : c, *c == '\'' ? 2 : 1);
    sb_put_u8(out, '\'');
}

static void put_signal(printer *p, uint32_t index) {
    const sb_signal *signal = &p->asset->signals.at[index];
    put_name(&p->out, signal->family == SB_NONE ? signal->name : p->asset->signals.at[signal->family].name);
    if (signal->family != SB_NONE)
        sb_print(&p->out, "[%d]", signal->member);
}

// The operator to write an operation with, or NULL to write it as a function. OpenBVE fails on `cars<`.
static const sb_operator *operator_of(const printer *p, uint32_t i) {
    if (p->ops[i].code == SB_OP_LESS)
        for (const sb_op *left = &p->ops[p->starts[i - 1] - 1];; left--) {
            if (left->code == SB_OP_SIGNAL && sb_str_is_nocase(SB_STR("cars"), p->asset->signals.at[left->index].name))
                return NULL;
            if (!sb_op_operands(left->code))
                break;
        }
    const sb_operator *op = sb_operators;
    while (op->symbol && op->code != p->ops[i].code)
        op++;
    return op->symbol ? op : NULL;
}

static void print_call(printer *p, uint32_t i) {
    const sb_op *op = &p->ops[i];
    if (op->code == SB_OP_MEMBER)
        put_signal(p, op->index);
    else
        sb_put_text(&p->out, sb_word_for(op->code == SB_OP_RANDOM_ONCE ? SB_OP_RANDOM : op->code)->name);
    uint32_t operands = sb_op_operands(op->code);
    if (!operands)
        return;
    sb_put_u8(&p->out, '[');
    if (op->code == SB_OP_CURVE)
        sb_print(&p->out, "%u, ", op->index);
    later_text(p, op->code == SB_OP_RANDOM_ONCE ? ", 1]" : "]");
    for (uint32_t end = i; operands--; end = p->starts[end - 1]) {
        later_operand(p, end - 1, SB_LEVEL_OR);
        later_text(p, operands ? ", " : "");
    }
}

static void print_infix(printer *p, uint32_t i, const sb_operator *op) {
    // Chains of comparisons or divisions are legal, but mislead.
    bool chains = op->level != SB_LEVEL_COMPARE && op->level != SB_LEVEL_DIVISION,
         left = sb_level_groups_left(op->level);
    const char *gap = op->level < SB_LEVEL_PRODUCT ? " " : "";
    later_operand(p, i - 1, op->level + !(chains && !left));
    later_text(p, gap);
    later_text(p, op->symbol);
    later_text(p, gap);
    later_operand(p, p->starts[i - 1] - 1, op->level + !(chains && left));
}

static void print_operation(printer *p, uint32_t i, sb_level least) {
    const sb_op *op = &p->ops[i];
    const sb_operator *infix = operator_of(p, i);
    bool is_negative = op->code == SB_OP_NEGATE || (op->code == SB_OP_NUMBER && op->number < 0);
    sb_level level = infix                   ? infix->level
                     : is_negative           ? SB_LEVEL_SUM
                     : op->code == SB_OP_NOT ? SB_LEVEL_NOT
                                             : SB_LEVEL_OPERAND;
    if (level < least) {
        sb_put_u8(&p->out, '(');
        later_text(p, ")");
    }
    if (infix) {
        print_infix(p, i, infix);
    } else if (op->code == SB_OP_NUMBER) {
        put_number(&p->out, op->number);
    } else if (op->code == SB_OP_SIGNAL) {
        put_signal(p, op->index);
    } else if (op->code == SB_OP_NEGATE || op->code == SB_OP_NOT) {
        sb_put_u8(&p->out, is_negative ? '-' : '!');
        later_operand(p, i - 1, is_negative ? SB_LEVEL_PRODUCT : SB_LEVEL_OPERAND);
    } else {
        print_call(p, i);
    }
}

const char *sb_formula_print(sb_arena *arena, const sb_asset *asset, const sb_formula *formula) {
    printer p = {.scratch = sb_arena_child(arena), .asset = asset, .ops = formula->at, .out.arena = arena};
    p.starts = sb_formula_starts(p.scratch, formula);
    if (formula->count)
        later_operand(&p, formula->count - 1, SB_LEVEL_OR);
    while (p.tasks.count) {
        task next = p.tasks.at[--p.tasks.count];
        if (next.text)
            sb_put_text(&p.out, next.text);
        else
            print_operation(&p, next.op, next.level);
    }
    sb_arena_free(p.scratch);
    return sb_writer_text(&p.out);
}
