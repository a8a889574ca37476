"""The README's commands work when pasted, and the docs' links lead somewhere."""

import re
import shlex

from support import ROOT, CliTest


class Readme(CliTest):
    def test_its_commands_work(self):
        (self.folder / "pipelines").symlink_to(ROOT / "pipelines")
        commands = re.findall(r"^sim(?:bake|play) .*", (ROOT / "README.md").read_text(), re.M)
        self.assertGreater(len(commands), 3)
        for command in commands:
            self.assertNotIn("unused-input", self.run_program(*shlex.split(command, comments=True)).stderr)
        self.assertIn("Anim: hours", (self.folder / "clock.t3d").read_text())
        self.assertTrue((self.folder / "signal.png").read_bytes().startswith(b"\x89PNG"))

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
