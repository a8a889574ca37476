"""A package written by a release opens, whole, in every later one.

Each file of data/packages was written once, and must never be written again. Beside it is what each of its assets
showed then. Between them they have PNG, WebP and DDS textures, and every kind of chunk and of machine.
"""

import json
import re

import figures
from support import DATA, ROOT, CliTest
from test_docs import read_chunks, read_record

WHOLE = DATA / "packages/version-1-whole.sbpk"


def in_the_source(pattern):
    return {found for source in (ROOT / "lib").rglob("*.[ch]") for found in re.findall(pattern, source.read_text())}


class ReleasedPackages(CliTest):
    def test_they_play_as_they_did(self):
        records = json.loads((DATA / "packages/figures.json").read_text())
        self.assertEqual(set(records), {path.name for path in (DATA / "packages").glob("*.sbpk")})
        for name, assets in records.items():
            package = DATA / "packages" / name
            self.assertEqual(json.loads(self.simbake("info", package, "--json").stdout)["assets"], list(assets))
            for asset, record in assets.items():
                with self.subTest(package=name, asset=asset):
                    self.simbake("convert", package, "still.glb", "--asset", asset, *record["flags"])
                    self.assertEqual(
                        figures.differences(record["figures"], figures.of_gltf(self.folder / "still.glb")), []
                    )

    def test_a_release_pack_still_verifies(self):
        self.simbake("verify", DATA / "packages/version-1-release.sbpk")
        self.simbake("unpack", WHOLE, "out")
        self.assertEqual((self.folder / "out/README.txt").read_text(), "Every kind of chunk and of machine.\n")

    def test_every_chunk_and_machine_is_frozen(self):
        """A new kind of either needs a new package beside the others."""
        tags, machines = set(), set()
        for package in (DATA / "packages").glob("*.sbpk"):
            chunks = list(read_chunks(package.read_bytes()))
            scenes = [read_record(chunk, "scene", chunks) for tag, chunk in chunks if tag == b"SCEN"]
            scenes += [read_record(chunk, "stored_world", chunks)["scene"] for tag, chunk in chunks if tag == b"WRLD"]
            assets = [asset for scene in scenes for asset in scene["assets"]]
            kinds = {machine["kind"] for asset in assets for machine in asset.get("machines", [])}
            if package == WHOLE:
                self.assertEqual((len({tag for tag, _ in chunks}), len(kinds)), (5, 4))
            tags |= {tag.decode() for tag, _ in chunks}
            machines |= kinds
        self.assertEqual(tags, in_the_source(r'#define SB_TAG_\w+ "(\w+)"'))
        self.assertEqual(machines, in_the_source(r'sb_machine_type \w+ = {\s*(?:\.kind = )?"(\w+)"'))
