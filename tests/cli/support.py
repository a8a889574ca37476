"""What the command-line tests share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
BIN = Path(os.environ.get("SIMBAKE_BIN", ROOT / "build" / "bin")).resolve()


class CliTest(unittest.TestCase):
    """Runs the built programs in a fresh folder, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_program(self, program, *arguments, status=0, **options):
        command = [str(word) for word in (BIN / program, *arguments)]
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=600, check=False, **options
        )
        expected = (0, 1) if status is None else (status,)
        self.assertIn(result.returncode, expected, f"{' '.join(command)}\n{result.stderr}")
        self.assertNotIn("Sanitizer", result.stderr)
        return result

    def simbake(self, *arguments, **options):
        return self.run_program("simbake", *arguments, **options)
