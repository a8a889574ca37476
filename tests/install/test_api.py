"""The libraries export the public API and no more, and that API keeps all that any release had."""

import re
import struct
import unittest

import public_api
from installation import BUILD, ROOT, exported, needed, run

LIBRARIES = {
    "libsimbake-runtime": ["base.h", "runtime.h", "world.h"],
    "libsimbake-media": ["media.h"],
    "libsimbake": ["simbake.h", "media.h"],
}


class Api(unittest.TestCase):
    def test_a_shared_library_exports_exactly_its_headers(self):
        for library, headers in LIBRARIES.items():
            declared = {name for header in headers for name in public_api.functions(header)}
            self.assertEqual(exported(BUILD / "lib" / f"{library}.so"), declared)

    def test_a_static_library_takes_no_name_without_the_prefix(self):
        for library in LIBRARIES:
            symbols = run("nm", "--extern-only", "--defined-only", BUILD / "lib" / f"{library}.a")
            names = re.findall(r"^\w+ \w (\S+)$", symbols, re.M)
            self.assertGreater(len(names), 30)
            self.assertEqual([name for name in names if not name.startswith("sb_")], [])

    def test_the_runtime_has_no_state_for_its_two_copies_to_disagree_on(self):
        symbols = run("objdump", "-t", BUILD / "lib/libsimbake-runtime.a")
        self.assertIn(" O .rodata", symbols)
        self.assertEqual(re.findall(r" O \.(?:t?bss|t?data(?!\.rel\.ro))\S*\s+\w+ (.+)", symbols), [])

    def test_the_runtime_needs_only_what_the_manual_says(self):
        names = {re.match(r"lib([a-z]+)", name)[1] for name in needed(BUILD / "lib/libsimbake-runtime.so")}
        self.assertEqual(names - {"c", "m", "dl", "pthread", "lua"}, {"zstd", "xxhash"})

    def test_every_release_s_api_is_kept(self):
        def portable(facts):  # the lists hold the layout of 64-bit systems
            return {fact if struct.calcsize("P") == 8 else re.sub(r"(at|size) \d+$", "", fact) for fact in facts}

        releases = list((ROOT / "tests/data/api").glob("*.txt"))
        self.assertTrue(releases)
        today = portable(public_api.facts())
        for release in releases:
            self.assertEqual(portable(release.read_text().splitlines()) - today, set(), release.name)
