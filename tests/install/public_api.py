"""The public API as a list of facts that a compiled program relies on.

Run this to print the list. At each release it is frozen, as tests/data/api/VERSION.txt.
"""

import re
import subprocess
import tempfile
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "lib" / "include" / "simbake"
# The library hands these out singly, by pointer, so they may grow at their end.
GROWING = "ambience diag event image input lamp material mesh pose samples sound texels".split()


def code_of(header):
    text = re.sub(r"//.*|\\\n", "", (HEADERS / header).read_text())
    return " ".join(re.sub(r'^(#|extern "C"|}$).*', "", text, flags=re.M).split())


def unnamed(parameters):
    return re.sub(r" ?\b(?!void$)\w+(?=,|$)", "", parameters)


def functions(header):
    """Each name, with its type."""
    found = {}
    for statement in re.sub(r"{[^}]*}", "", code_of(header)).split(";"):
        if match := re.fullmatch(r" ?(?!typedef| )(.+?) ?(sb_\w+)\((.*)\)", statement):
            found[match[2]] = f"{match[1]} ({unnamed(match[3])})"
    return found


def offered(header):
    """The same, with those of the headers that it includes."""
    found = functions(header)
    for included in re.findall(r'#include "simbake/(.+)"', (HEADERS / header).read_text()):
        found.update(offered(included))
    return found


def fields(body):
    for declaration in body.split(";")[:-1]:
        if callback := re.fullmatch(r" ?(.+?) ?\(\*(\w+)\)\((.*)\)", declaration):
            yield callback[2], f"{callback[1]} (*)({unnamed(callback[3])})"
            continue
        kind, names = re.fullmatch(r" ?(.+?) ?\b(\w+(?:\[\w+\])?(?:, \*?\w+)*)", declaration).groups()
        for name, count in re.findall(r"(\w+)(\[\w+\])?", names):
            if name != "reserved":
                yield name, kind + count


def measurements(code):
    """Pairs of a fact's opening words and the C expression that ends it."""
    for name, body in re.findall(r"typedef struct (\w+) {(.*?)}", code):
        if name.removeprefix("sb_") not in GROWING:
            yield f"struct {name}: size", f"sizeof({name})"
        for field, kind in fields(body):
            yield f"field {name}.{field}: {kind} at", f"offsetof({name}, {field})"
    for kind, name in re.findall(r"typedef (SB_ARRAY\(\w+\)) (\w+);", code):
        for field in "at", "count":
            yield f"field {name}.{field}: of {kind} at", f"offsetof({name}, {field})"
    for name, body in re.findall(r"typedef enum (\w+) {(.*?)}", code):
        for constant in re.findall(r"SB_\w+", body):
            yield f"enum {name}: {constant} =", constant
    yield "macro SB_NONE =", "SB_NONE"


def facts():
    headers = sorted(path.name for path in HEADERS.iterdir())
    pairs = measurements(" ".join(map(code_of, headers)))
    source = "".join(f"#include <simbake/{header}>\n" for header in headers) + "#include <stdio.h>\nint main(void) {\n"
    source += "".join(f'printf("{words} %zu\\n", (size_t)({value}));\n' for words, value in pairs) + "}\n"
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder) / "probe"
        subprocess.run(["cc", f"-I{HEADERS.parent}", "-xc", "-", "-o", probe], input=source, text=True, check=True)
        measured = subprocess.check_output([probe], text=True).splitlines()
    declared = [f"function {name} in {h}: {kind}" for h in headers for name, kind in offered(h).items()]
    return declared + measured


if __name__ == "__main__":
    print("\n".join(facts()))
