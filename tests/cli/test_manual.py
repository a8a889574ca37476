"""The manual's examples work as they stand, and print what it says."""

import re
import shlex
import shutil
import subprocess

from player_support import NO_DISPLAY, PlayerTest
from support import BIN, DATA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A file to save, or a session. In a session, a line of three dots stands for any lines.
BLOCK = re.compile(r"Save this as `(\S+)`[^`]*```\w*\n(.*?)```|```console\n(.*?)```", re.S)
# Sizes follow the versions of the compressors.
SIZE = re.compile(r"[\d.]+ [kM]?B\b")


def pattern_of(expected):
    lines = SIZE.sub("SIZE", expected).splitlines(keepends=True)
    return "".join(r"(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in lines)


class Manual(PlayerTest):
    def workshop(self, page):
        """A folder that passes for the checkout."""
        folder = self.folder / page.stem
        shutil.copytree(ROOT / "pipelines", folder / "pipelines")
        (folder / "tests").mkdir()
        (folder / "tests/data").symlink_to(DATA)
        (folder / "game").symlink_to(BIN / "../tests/listing_0")
        return folder

    def shell(self, folder, script):
        environment = {**NO_DISPLAY, "PATH": f"{BIN}:{NO_DISPLAY['PATH']}", "LC_ALL": "C"}
        environment.pop("SIMBAKE_CACHE", None)
        result = subprocess.run(
            ["bash", "-e", "-c", f"exec 2>&1; {script}"],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, 0, f"{script}\n{result.stdout}")
        return result.stdout

    def follow(self, page, blocks):
        folder = self.workshop(page)
        for name, content, session in blocks:
            if name:
                (folder / name).write_text(content)
            for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
                printed = self.shell(folder, command)
                agrees = re.fullmatch(pattern_of(expected), SIZE.sub("SIZE", printed))
                self.assertTrue(agrees, f"$ {command}\n{printed}")

    def test_the_readmes_commands_work(self):
        (self.folder / "pipelines").symlink_to(ROOT / "pipelines")
        commands = re.findall(r"^sim(?:bake|play) .*", PAGES[0].read_text(), re.M)
        self.assertGreater(len(commands), 3)
        for command in commands:
            self.assertNotIn("unused-input", self.run_program(*shlex.split(command, comments=True)).stderr)
        self.assertIn("Anim: hours", (self.folder / "clock.t3d").read_text())
        self.assertTrue((self.folder / "signal.png").read_bytes().startswith(b"\x89PNG"))

    def test_sessions_print_what_is_shown(self):
        followed = []
        for page in PAGES:
            blocks = BLOCK.findall(page.read_text())
            if blocks:
                with self.subTest(page.name):
                    self.follow(page, blocks)
                followed.append(page.name)
        self.assertLessEqual({"guide-simulators.md", "guide-releases.md", "guide-playing.md"}, set(followed))

    def test_commands_on_our_own_content_work(self):
        no_window = 'simplay() { command simplay "$@" --size 32x32 --screenshot window.png; }\n'
        for page in ("maszyna.md", "traffic.md"):
            script = re.search(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]
            self.assertNotIn("unused-input", self.shell(self.workshop(ROOT / "docs" / page), no_window + script))

    def test_flags_and_options_exist(self):
        commands = re.findall(r"^  (\w+)  ", self.simbake("--help").stdout, re.M)
        helps = [self.simbake(command, "--help").stdout for command in commands] + [self.simplay("--help").stdout]
        flags = set(re.findall(r"--[a-z-]+", "".join(helps))) | {"--help", "--version"}
        options = set(re.findall(r"--option ([a-z-]+)=", self.simbake("formats").stdout))
        manual = "".join(page.read_text() for page in PAGES)
        for line in re.findall(r"(?:^|\$ |`)sim(?:bake|play) [^`|\n]*", manual, re.M):
            self.assertLessEqual(set(re.findall(r" (--[a-z-]+)", line)), flags, line)
        self.assertEqual([flag for flag in sorted(flags - {"--version"}) if flag not in manual], [])
        self.assertEqual([name for name in sorted(options) if not re.search(rf"[` ]{name}[=`]", manual)], [])

    def test_links_lead_to_files_and_headings(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
            for target, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text()):
                headings = re.findall(r"^#+ (.*)", (page.parent / target if target else page).read_text(), re.M)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                self.assertIn(anchor, anchors, page.name)

    def test_the_readme_lists_every_page_and_each_format_has_one(self):
        readme, pages = PAGES[0].read_text(), "".join(page.read_text().lower() for page in PAGES[1:])
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme], [])
        listed = re.findall(r"^\..*?(?=  )", self.simbake("formats").stdout, re.M)
        self.assertEqual([each for each in " ".join(listed).split() if f"{each}`" not in pages], [])
