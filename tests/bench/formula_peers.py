"""Writes the formulas that `crowd list` prints as a Lua program and as a C program, each as its author would.

Both take COPIES and STEPS, change every input at every step as `crowd` does, and print what it prints. They do less
than simbake must: they skip the branch that is not taken, and do not look for results that are not finite.
"""

import dataclasses
import itertools

TESTS = {"EQUAL": "==", "UNEQUAL": "!=", "LESS": "<", "GREATER": ">", "LESS_EQUAL": "<=", "GREATER_EQUAL": ">="}
COMMON = {"ADD": "({0} + {1})", "SUBTRACT": "({0} - {1})", "MULTIPLY": "({0} * {1})", "NEGATE": "(- {0})"}
COMMON |= {"DIVIDE": "({0} / {1})", "SIN": "sin({0})", "COS": "cos({0})", "TIME": "time", "DELTA": "delta"}


@dataclasses.dataclass
class File:
    inputs: dict  # a signal's number to its settings
    drivers: list  # of a group, a count of states or 0, and operations


def parse(listing):
    files = []
    for kind, *words in map(str.split, listing.splitlines()):
        if kind == "file":
            files.append(File({}, []))
        elif kind == "input":
            files[-1].inputs[int(words[0])] = ", ".join(repr(float(word)) for word in words[1:])
        else:
            ops = [(name, int(count), float(number)) for name, count, number in (w.split(",") for w in words[2:])]
            files[-1].drivers.append((words[0], int(words[1]), ops))
    return files


@dataclasses.dataclass
class Term:
    text: str
    is_test: bool = False
    constant: float = None


class Language:
    def number(self, term):
        return self.choice.format(term.text, "1.0", "0.0") if term.is_test else term.text

    def test(self, term):
        return term.text if term.is_test else f"({term.text} {self.tests['UNEQUAL']} 0)"

    def operation(self, name, terms):
        numbers = [self.number(term) for term in terms]
        if name in self.tests:
            return Term(f"({numbers[0]} {self.tests[name]} {numbers[1]})", True)
        if name in self.logic:
            return Term(self.logic[name].format(*map(self.test, terms)), True)
        if name == "IF":
            return Term(self.choice.format(self.test(terms[0]), *numbers[1:]))
        text = self.patterns[name].format(*numbers)
        if name in ("DIVIDE", "MOD") and not terms[1].constant:
            text = self.choice.format(self.test(terms[1]), text, "0.0")
        return Term(text)

    def expression(self, ops, value):
        stack = []
        for name, count, number in ops:
            terms = [stack.pop() for _ in range(count)][::-1]
            leaves = {"NUMBER": Term(f"({number!r})", constant=number), "SIGNAL": Term(f"s{number:.0f}")}
            stack.append(Term(value) if name == "VALUE" else leaves.get(name) or self.operation(name, terms))
        return self.number(stack[0])

    def statements(self, file):
        for _, group in itertools.groupby(enumerate(file.drivers, 1), lambda item: item[1][0]):
            closing = ""
            for index, (_, states, ops) in group:
                yield f"v[{index}] = {self.expression(ops, f'v[{index}]')};"
                if states:
                    yield self.if_shown.format(value=f"v[{index}]", states=states)
                    closing = self.end
            yield closing


class Lua(Language):
    tests = TESTS | {"UNEQUAL": "~="}
    logic = {"AND": "({0} and {1})", "OR": "({0} or {1})", "NOT": "(not {0})"}
    choice = "({0} and {1} or {2})"
    patterns = COMMON | {"MOD": "({0} % {1})", "FLOOR": "({0} // 1)", "CEILING": "(-(-{0} // 1))", "ABS": "abs({0})"}
    patterns |= {"MIN": "min({0}, {1})", "MAX": "max({0}, {1})", "POWER": "({0} ^ {1})"}
    # Halves round to even.
    if_shown = "x = {value} if x >= -0.5 and (x < {states} - 0.5 or x == {states} - 0.5 and {states} % 2 == 1) then"
    end = "end"

    def function(self, file):
        yield "do local settings = {" + ", ".join(f"{{{text}}}" for text in file.inputs.values()) + "}"
        yield f"add({len(file.drivers)}, function(copies, step, time, delta) local x"
        yield "for c = 1, #copies do local v = copies[c]"
        for i, signal in enumerate(file.inputs):
            yield f"local s{signal} = settings[{i + 1}][(step + c + {3 * i - 1}) % 16 + 1]"
        yield from self.statements(file)
        yield "end end) end"

    def program(self, files):
        yield """local abs, min, max, sin, cos = math.abs, math.min, math.max, math.sin, math.cos
local count, steps, files = tonumber(arg[1]), tonumber(arg[2]), {}
local function add(drivers, run)
    local copies = {}
    for c = 1, count do
        copies[c] = {}
        for d = 1, drivers do copies[c][d] = 0.0 end
    end
    files[#files + 1] = {copies = copies, run = run}
end"""
        for file in files:
            yield from self.function(file)
        yield """local start = os.clock()
for step = 0, steps - 1 do
    for _, file in ipairs(files) do file.run(file.copies, step, step / 64, step > 0 and 1 / 64 or 0.0) end
end
print((os.clock() - start) / steps)
for _, file in ipairs(files) do
    local sum = 0.0
    for _, v in ipairs(file.copies) do for _, value in ipairs(v) do sum = sum + value end end
    print(string.format("%.17g", sum))
end"""


class C(Language):
    tests = TESTS
    logic = {"AND": "({0} && {1})", "OR": "({0} || {1})", "NOT": "(!{0})"}
    choice = "({0} ? {1} : {2})"
    patterns = COMMON | {"MOD": "mod({0}, {1})", "FLOOR": "floor({0})", "CEILING": "ceil({0})", "ABS": "fabs({0})"}
    patterns |= {"MIN": "min({0}, {1})", "MAX": "max({0}, {1})", "POWER": "pow({0}, {1})"}
    if_shown = "if (rint({value}) >= 0 && rint({value}) < {states}) {{"
    end = "}"

    def function(self, number, file):
        yield f"static void file{number}(double *v, int count, int step, double time, double delta) {{"
        yield f"for (int c = 0; c < count; c++, v += {len(file.drivers)}) {{"
        for i, (signal, settings) in enumerate(file.inputs.items()):
            yield f"static const double settings{i}[] = {{{settings}}};"
            yield f"double s{signal} = settings{i}[(step + c + {3 * i}) & 15];"
        yield from self.statements(file)
        yield "}}"

    def program(self, files):
        yield """#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static inline double mod(double a, double b) { return a - b * floor(a / b); }
static inline double min(double a, double b) { return a < b ? a : b; }
static inline double max(double a, double b) { return a > b ? a : b; }"""
        for number, file in enumerate(files):
            yield from self.function(number, file)
        yield "struct { void (*run)(double *, int, int, double, double); int drivers; double *v; } files[] = {"
        yield from (f"{{file{number}, {len(file.drivers)}}}," for number, file in enumerate(files))
        yield """};
int main(int argc, char **argv) {
    int count = atoi(argv[1]), steps = atoi(argv[2]), n = sizeof files / sizeof *files;
    for (int f = 0; f < n; f++) files[f].v = calloc(count * files[f].drivers + 1, sizeof(double));
    clock_t start = clock();
    for (int step = 0; step < steps; step++)
        for (int f = 0; f < n; f++) files[f].run(files[f].v, count, step, step / 64.0, step ? 1 / 64.0 : 0);
    printf("%.9f\\n", (double)(clock() - start) / CLOCKS_PER_SEC / steps);
    for (int f = 0; f < n; f++) {
        double sum = 0;
        for (int i = 1; i <= count * files[f].drivers; i++) sum += files[f].v[i];
        printf("%.17g\\n", sum);
    }
}"""
