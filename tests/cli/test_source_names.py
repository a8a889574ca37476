"""Rules about names in the source that the compiler cannot hold by itself."""

import collections
import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PRIVATE = ROOT / "lib/runtime/private"
# These tests hold the batches, and the beats between which a driver sleeps, to the plain evaluator.
MAY_SEE_PRIVATE = {ROOT / "tests/unit/batches.c", ROOT / "tests/unit/worlds.c"}

WITH_BODY = re.compile(r"^(?:typedef )?(?:struct|union|enum) (\w+) \{", re.MULTILINE)
ALIAS = re.compile(r"^typedef (?!struct \w+ \w+;)[^{;\n]*?(\w+)(?:\([^;]*\))?;", re.MULTILINE)


def sources():
    return sorted(path for folder in ("lib", "tools", "tests") for path in (ROOT / folder).rglob("*.[ch]"))


def types_defined_in(text):
    return set(WITH_BODY.findall(text) + ALIAS.findall(text))


class SourceNames(unittest.TestCase):
    def test_definitions_are_told_from_declarations(self):
        text = "typedef struct a {\n} a;\nstruct b {\n};\ntypedef SB_ARRAY(a) c;\ntypedef int *d(a *x);\n"
        self.assertEqual(types_defined_in(text + "typedef struct e e;\n"), {"a", "b", "c", "d"})

    def test_no_type_name_is_defined_twice(self):
        """A name without a prefix that a C file keeps to itself may be used again; so may each system's own."""
        places = collections.defaultdict(list)
        for path in sources():
            for name in types_defined_in(path.read_text(encoding="utf-8")):
                if (path.suffix == ".h" or name.startswith("sb_")) and not path.name.startswith("win32_"):
                    places[name].append(str(path.relative_to(ROOT)))
        self.assertIn("sb_node", places)
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})

    def test_only_the_runtime_names_its_private_types(self):
        private = set().union(*(types_defined_in(path.read_text(encoding="utf-8")) for path in PRIVATE.glob("*.h")))
        public = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "lib/include/simbake").glob("*.h"))
        private -= set(re.findall(r"^typedef struct (\w+) \1;", public, re.MULTILINE))  # opaque outside
        self.assertIn("sb_compiled_asset", private)
        found = {}
        for path in sources():
            if PRIVATE.parent in path.parents or path in MAY_SEE_PRIVATE:
                continue
            text = path.read_text(encoding="utf-8")
            names = private.intersection(re.findall(r"\w+", text)).union(re.findall(r'#include ".*private/.*"', text))
            if names:
                found[str(path.relative_to(ROOT))] = sorted(names)
        self.assertEqual(found, {})
