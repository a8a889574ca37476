"""Holds the reference pages to the product: reads a package by docs/package.md alone, and runs the listings."""

import io
import json
import re
import struct

import numpy as np
import xxhash
import zstandard
from support import DATA, ROOT, CliTest

DOCS = ROOT / "docs"
RECORDS = {
    name: re.findall(r"`(\w+) (\S+)`", fields)
    for name, fields in re.findall(r"^\| (\w+) \| (`\w+ [^`]+`.*) \|$", (DOCS / "package.md").read_text(), re.M)
}
PLAIN = {"bool": "?", "u8": "B", "f32": "<f", "f64": "<d"}


def read_chunks(data):
    magic, version, count, size, checksum = struct.unpack_from("<8sIIQQ", data)
    table, at = data[32 : 32 + 24 * count], 32 + 24 * count
    assert (magic, version, size) == (b"SBPK\r\n\x1a\n", 1, len(data))
    assert checksum == xxhash.xxh3_64_intdigest(data[:24]) ^ xxhash.xxh3_64_intdigest(table)
    for tag, flags, item_size, stored, unpacked, checksum in struct.iter_unpack("<4sHHIIQ", table):
        chunk, at = data[at : at + stored], at + stored
        assert checksum == xxhash.xxh3_64_intdigest(chunk)
        if flags & 2:
            chunk = zstandard.decompress(chunk)
        if flags & 4:
            chunk = np.frombuffer(chunk, np.uint8).reshape(item_size, -1).cumsum(1, dtype=np.uint8).T.tobytes()
        assert len(chunk) == unpacked
        yield tag, chunk


def read_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 0x80 else byte - 0x80 + (read_varint(stream) << 7)


def read_value(stream, kind, chunks):
    if kind.startswith("["):
        return [read_value(stream, kind[1:-1], chunks) for _ in range(read_varint(stream))]
    if "*" in kind:
        kind, count = kind.split("*")
        return [read_value(stream, kind, chunks) for _ in range(int(count))]
    if kind in PLAIN:
        return struct.unpack(PLAIN[kind], stream.read(struct.calcsize(PLAIN[kind])))[0]
    number = read_varint(stream)
    if kind in RECORDS:
        assert number >> len(RECORDS[kind]) == 0, f"{kind} has a field that the page lacks"
        return {name: read_value(stream, of, chunks) for i, (name, of) in enumerate(RECORDS[kind]) if number >> i & 1}
    return {
        "u32": lambda: number,
        "i32": lambda: -(number + 1) // 2 if number & 1 else number // 2,
        "index": lambda: number - 1,
        "text": lambda: stream.read(number - 1).decode(),
        "blob": lambda: chunks[number][1],
    }[kind]()


def read_record(chunk, kind, chunks):
    stream = io.BytesIO(chunk)
    record = read_value(stream, kind, chunks)
    assert not stream.read()
    return record


class Docs(CliTest):
    def test_the_page_is_enough_to_read_a_package(self):
        self.simbake("bake", DATA / "openbve/animated", "-o", "all.sbpk")
        chunks = list(read_chunks((self.folder / "all.sbpk").read_bytes()))
        entries = read_record(dict(chunks)[b"LIST"], "listing", chunks)["entries"]
        scenes = {entry["name"]: read_record(chunks[entry["asset"]][1], "scene", chunks) for entry in entries}
        self.assertEqual(list(scenes), json.loads(self.simbake("info", "all.sbpk", "--json").stdout)["assets"])

        (image,) = scenes["parts/sign.csv"]["images"]
        self.assertEqual(image["data"], (DATA / "openbve/animated/parts/quarters.png").read_bytes())
        (mesh,) = scenes["parts/wedge.csv"]["meshes"]
        normals = np.frombuffer(mesh["vertices"], "<f4").reshape(-1, 8)[:, 3:6]
        np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=0.005)
        self.assertEqual(np.frombuffer(mesh["indices"], "<u4").max(), len(normals) - 1)
        self.assertIn("speedometer", [signal["name"] for signal in scenes["wheel.animated"]["assets"][0]["signals"]])

    def test_the_page_lists_every_field_in_order(self):
        source = "".join((ROOT / "lib/scene" / name).read_text() for name in ("scene_schema.c", "stored_world.c"))
        for name, rows in re.findall(r"SB_SCHEMA\(sb_(\w+),(.*?);", source, re.S):
            self.assertEqual([field for field, _ in RECORDS[name]], re.findall(r'\("(\w+)"', rows), name)

    def test_every_code_and_limit_is_documented(self):
        page = (DOCS / "diagnostics.md").read_text()
        for code, remedy in re.findall(r'X\(\w+, "(.+?)", "(.+)"\)', (ROOT / "lib/base/diag.h").read_text()):
            self.assertIn(f"| `{code}` | {remedy} |", page)
        for source in (ROOT / "lib").rglob("*.[ch]"):
            for limit in re.findall(r"#define (SB_LIMIT_\w+)", source.read_text()):
                self.assertIn(limit, (DOCS / "limits.md").read_text())

    def test_every_word_of_the_schemas_is_documented(self):
        for schema, name in (("pipeline.rng", "pipelines.md"), ("bricks.rng", "bricks.md")):
            quoted = " ".join(re.findall(r"`+[^`]*`+", (DOCS / name).read_text()))
            words = re.findall(r'<(?:element|attribute) name="([\w-]+)"', (ROOT / "pipelines" / schema).read_text())
            self.assertEqual(set(words) - set(re.findall(r"[\w-]+", quoted)), set(), name)

    def test_the_embedding_listings_work(self):
        self.write("car.csv", "CreateMeshBuilder\nCube, 1\n")
        self.write("car.animated", "[Object]\nStates = car.csv\nTranslateZFunction = value + speed * delta\n")
        self.run_program("../tests/listing_1", "car.animated", "car.sbpk")
        with open(self.folder / "car.sbpk", "rb") as package:
            self.assertEqual(self.run_program("../tests/listing_0", stdin=package).stdout, "36 indices at z = 10.00\n")
        self.assertIn("cut short", self.run_program("../tests/listing_0", input="SBPK", status=1).stderr)
