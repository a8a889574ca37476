"""No locale changes a result, whether it is the user's or one that a host has set."""

import os
import shutil
import subprocess

from samples import FILES, USES
from support import CliTest

# A decimal comma, and Turkish in its one-byte code page, where 'i' and 'I' are not a pair.
# Letters sort without regard to their case.
PAIRS = [(c, c - 32) for c in range(ord("a"), ord("z") + 1) if c != ord("i")] + [(ord("i"), 0xDD), (0xFD, ord("I"))]
ORDER = sorted(range(256), key=lambda c: (chr(c).lower(), -c))
CHARMAP = "<code_set_name> ISO-8859-9\n<escape_char> /\nCHARMAP\n{}END CHARMAP\n".format(
    "".join(f"<U{c:04X}> /x{c:02x}\n" for c in range(256))
)
DEFINITION = """LC_CTYPE
toupper {upper}
tolower {lower}
END LC_CTYPE
LC_COLLATE
order_start forward
{order}
UNDEFINED
order_end
END LC_COLLATE
LC_NUMERIC
decimal_point ","
thousands_sep "."
grouping 3
END LC_NUMERIC
""".format(
    upper=";".join(f"(<U{small:04X}>,<U{capital:04X}>)" for small, capital in PAIRS),
    lower=";".join(f"(<U{capital:04X}>,<U{small:04X}>)" for small, capital in PAIRS),
    order="\n".join(f"<U{c:04X}>" for c in ORDER),
)

# Each of these goes by the locale in Lua's own library.
SCRIPT = """SKIFF_CodeRed_OnSet = function(ship)
startAnim(ship, "Open")
setPauseTime(ship, "Open", "0.5" + 0.25)
error(format("%.2f %s %s %s %s", 0.5, strupper("i"), strlower("I"), tostring("B" < "a"), tostring(tonumber("1,5"))))
end
"""


class Locales(CliTest):
    def setUp(self):
        super().setUp()
        for name, content in FILES.items():
            self.write(name, content)
        self.write("ship/skiff.madState", SCRIPT)
        self.write("lever.bricks", FILES["lever.bricks"].replace('version="1"', 'version="1" fps="0.5"'))
        sources = ["-f", self.write("charmap", CHARMAP), "-i", self.write("definition", DEFINITION)]
        # Its status is 1 for the categories that are left out.
        subprocess.run(["localedef", "-c", *sources, self.folder / "ours"], capture_output=True, check=False)
        self.locales = [{**os.environ, "LOCPATH": str(self.folder), "LC_ALL": name} for name in ("C", "ours")]

    def outcome(self, locale, program, *arguments):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        result = self.run_program(program, *arguments, env=locale)
        made = {path.name: path.read_bytes() for path in (self.folder / "out").rglob("*") if path.is_file()}
        return result.stdout, result.stderr, made

    def host(self, source, output, *inputs):
        plain, turkish = (self.outcome(each, "../tests/localised", source, output, *inputs) for each in self.locales)
        self.assertEqual((plain[0], turkish[0]), ("0.5 73\n" * 2, "0,5 221\n" * 2))
        self.assertEqual(plain[1], turkish[1])
        self.assertTrue(plain[2] == turkish[2], f"{source} to {output}")
        return turkish[1]

    def test_a_host_reads_every_format(self):
        for source in sorted({use.split()[0] for use in USES.values()}):
            self.host(source, "out/a.gltf")

    def test_a_host_writes_every_format(self):
        for extension in "animated csv b3d x t3d e3d sbpk bricks".split():
            self.host("lever.bricks" if extension == "bricks" else "door.animated", f"out/a.{extension}")

    def test_a_script_runs_the_same(self):
        self.assertIn("0.50 I i 1 nil", self.host("ship/skiff.madState", "out/a.glb", "CodeRed"))

    def test_the_program_prints_the_same(self):
        for command in ("info door.animated", "trace door.animated --drive drive.csv --watch speed", "eval 1/8"):
            plain, turkish = (self.outcome(locale, "simbake", *command.split()) for locale in self.locales)
            self.assertEqual(plain, turkish)
