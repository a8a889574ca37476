"""Holds openbve-objects.jsonl to MaSzyna's formats, in which a surface can glow only in its own colour.

    emissive.py CONFORM SIMBAKE RESULTS WAY

Alpha aside, a row may miss in its colour and nothing else, and only if the conversion's report names an emission that
it approximated.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def names_an_emission(simbake: str, source: Path, way: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [simbake, "convert", str(source), f"{folder}/model.{way}", "--report", str(report)]
        subprocess.run(command, capture_output=True, check=True)
        entries = json.loads(report.read_text())["diagnostics"]
    return any(entry.get("feature") == "emission" and entry["code"] == "approximated" for entry in entries)


def main(conform: str, simbake: str, results: str, way: str) -> int:
    command = [sys.executable, "-B", conform, simbake, results, "--via", way, "--ignore", "alpha"]
    *misses, summary = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout.splitlines()
    failed = 0
    for line in misses:
        colour_alone = re.fullmatch(r"MISS (.+): color \[[^]]*\], not \[[^]]*\]", line)
        if not colour_alone or not names_an_emission(simbake, Path(conform).parents[1] / colour_alone[1], way):
            failed += 1
            print(line)
    print(f"{summary.split(',')[0]}, {len(misses) - failed} differ only by a reported emission, {failed} failed")
    return int(failed > 0 or not summary.endswith(f" passed, {len(misses)} failed"))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
