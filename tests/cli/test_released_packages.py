"""A package written by a release opens, whole, in every later one.

Each file of data/packages was written once, and must never be written again. Beside it is what each of its assets
showed then. Between them the assets have every kind of machine, a manifest, and PNG, WebP and DDS textures.
"""

import json

import figures
from support import DATA, CliTest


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
