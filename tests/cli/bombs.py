"""Small files that stand for huge ones, or claim to. A packed run of zeros is one packed piece many times over, so
none of these takes long to make."""

import base64
import io
import itertools
import json
import lzma
import struct
import tarfile
import zlib

import blend_writer
import xxhash
import zstandard
from PIL import Image

MIB, GIB, BILLION = 1 << 20, 1 << 30, 10**9

# ---- Packed zeros. Sizes are whole mebibytes.


def deflated(data, last=False):
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(data) + packer.flush(zlib.Z_FINISH if last else zlib.Z_FULL_FLUSH)


def deflated_zeros(size):
    return deflated(bytes(MIB)) * (size // MIB) + deflated(b"", last=True)


def zstd_zeros(size):
    """One frame that states its size, of blocks that each repeat a byte 131,072 times."""
    block, last = (struct.pack("<I", 1 << 20 | 2 | is_last) for is_last in (0, 1))
    return b"\x28\xb5\x2f\xfd\xc0\x38" + struct.pack("<Q", size) + block * ((size >> 17) - 1) + last


# ---- Archives of members that hold only zeros


def zip_of(*sizes, claimed=None):
    body, directory = b"", b""
    for number, size in enumerate(sizes):
        name, data = b"%d.csv" % number, deflated_zeros(size)
        fields = struct.pack("<5H3I2H", 20, 0, 8, 0, 33, 0, len(data), claimed or size, len(name), 0)
        directory += b"PK\1\2\x14\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name
        body += b"PK\3\4" + fields + name + data
    end = struct.pack("<4H2IH", 0, 0, len(sizes), len(sizes), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


def seven_zip_of(*sizes):
    def numbers(values):
        return b"".join(b"\xff" + struct.pack("<Q", value) for value in values)

    piece = lzma.compress(bytes(MIB), lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2, "dict_size": MIB}])[:-1]
    streams = [piece * (size // MIB) + b"\0" for size in sizes]
    count, lzma2 = bytes([len(sizes)]), b"\1\x21\x21\1\x10"
    names = b"\0" + "".join(f"{number}.csv\0" for number in range(len(sizes))).encode("utf-16-le")
    header = b"\1\4\6\0" + count + b"\x09" + numbers(map(len, streams)) + b"\0"
    header += b"\7\x0b" + count + b"\0" + lzma2 * len(sizes) + b"\x0c" + numbers(sizes) + b"\0\x08\0\0"
    header += b"\5" + count + b"\x11" + numbers([len(names)]) + names + b"\0\0"
    start = struct.pack("<QQI", sum(map(len, streams)), len(header), zlib.crc32(header))
    return b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(start)) + start + b"".join(streams) + header


def tar_zst_of(*sizes):
    frames = []
    for number, size in enumerate(sizes):
        member = tarfile.TarInfo(f"{number}.csv")
        member.size = size
        frames += [zstandard.compress(member.tobuf()), zstd_zeros(size)]
    return b"".join(frames) + zstd_zeros(MIB)


def tar_zst_of_empty(names, repeats=1):
    headers = b"".join(tarfile.TarInfo(name).tobuf() for name in names)
    return zstandard.compress(headers) * repeats + zstd_zeros(MIB)


# ---- Packages, by docs/package.md


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def record(*fields):
    return varint(sum(1 << i for i, field in enumerate(fields) if field)) + b"".join(fields)


def items(*records):
    return varint(len(records)) + b"".join(records)


def text(word):
    return varint(len(word) + 1) + word.encode()


def package(scene, *zero_blobs, kind=b"SCEN", blobs=()):
    """Chunk 0 is the list and 1 the scene. Then come `blobs`, and runs of zeros of the sizes given."""
    listing = record(items(record(text("bomb"), varint(2))))
    given = (b"LIST", listing), (kind, scene), *((b"BLOB", blob) for blob in blobs)
    chunks = [(tag, zstandard.compress(data), len(data)) for tag, data in given]
    chunks += [(b"BLOB", zstd_zeros(size), size) for size in zero_blobs]
    rows = (struct.pack("<4s2H2IQ", tag, 3, 1, len(z), size, xxhash.xxh3_64_intdigest(z)) for tag, z, size in chunks)
    table, body = b"".join(rows), b"".join(stored for _, stored, _ in chunks)
    head = struct.pack("<8sIIQ", b"SBPK\r\n\x1a\n", 1, len(chunks), 32 + len(table) + len(body))
    return head + struct.pack("<Q", xxhash.xxh3_64_intdigest(head) ^ xxhash.xxh3_64_intdigest(table)) + table + body


def scene_of_placements(depth, fan):
    """Each asset places the one before it `fan` times."""
    assets = []
    for level in range(depth + 1):
        placed = [record(text(f"p{i}"), varint(1), varint(level)) for i in range(fan if level else 0)]
        assets.append(record(text(f"a{level}"), items(record(text("node"))), *[b""] * 8, items(*placed)))
    return record(items(*assets), b"", b"", b"", b"", items(record(text("bomb"), varint(depth + 1))))


def scene_of_nodes(claimed, present):
    return record(items(record(text("a"), varint(claimed) + bytes(present))))


def world_of_cells(cells, cell_bytes, nodes):
    """A package whose cells all share one chunk."""
    world = record(scene_of_placements(0, 0), b"", items(*[record(varint(2))] * cells), b"", b"", b"", varint(3))
    return package(world, cell_bytes, 4 * nodes, kind=b"WRLD")


def world_of_one_cell(sites, nodes):
    """Every site of the cell places one asset, of that many nodes with a mesh."""
    assets = items(record(text("a"), items(*[record(text("n"), b"", varint(1))] * nodes)), record(text("world")))
    scene = record(assets, items(record(text("mesh"))), b"", b"", b"", items(record(text("bomb"), varint(2))))
    world = record(scene, items(record(text("p"), b"", varint(1))), items(record(varint(2))), varint(3))
    cell = record(items(*[record(b"", varint(1))] * sites))
    sight = struct.pack("<13d2f", *[-1, -1, -1, 1, 1, 1] * 2, 1e9, 0, 0)
    return package(world, kind=b"WRLD", blobs=[cell, sight])


def scene_of_meshes(count):
    return record(b"", items(*(record(text("mesh"), varint(2 + i)) for i in range(count))))


# ---- Models


def x_packed(size):
    block = deflated(b" " * 32768, last=True)
    return b"xof 0303tzip0032\0\0\0\0" + (struct.pack("<HH", 32768, len(block) + 2) + b"CK" + block) * (size // 32768)


def x_binary(vertices, list_length):
    mesh = struct.pack("<HI4sH", 1, 4, b"Mesh", 10) + struct.pack("<HIIHI", 6, 1, vertices, 7, list_length)
    return b"xof 0303bin 0032" + mesh + bytes(36)


def e3d(vertices):
    def chunk(tag, data):
        return tag + struct.pack("<I", len(data) + 8) + data

    submodel = struct.pack("<10i", -1, -1, 4, -1, 0, 0, -1, vertices, 0, 0).ljust(256, b"\0")
    return chunk(b"E3D0", chunk(b"SUB0", submodel) + chunk(b"VNT0", bytes(96)))


def iff(name, data, wrapper=b"FORM"):
    return wrapper + struct.pack(">I", len(name + data)) + name + data


def counted(word):
    return struct.pack("<I", len(word)) + word


def hod_of(*chunks):
    return iff(b"VERS", struct.pack("<I", 512)) + iff(b"NAME", b"Homeworld2 Multi Mesh File") + b"".join(chunks)


def hod(vertices):
    level = iff(b"BMSH", struct.pack(">I", 1400) + struct.pack("<5I", 0, 1, 0, 1, vertices) + bytes(48), b"NRML")
    mesh = iff(b"MULT", struct.pack(">I", 1400) + counted(b"hull") + counted(b"Root") + b"\1\0\0\0" + level, b"NRML")
    return hod_of(iff(b"HVMD", mesh))


def hod_of_materials(side, textures):
    """Black textures in a packed pool, and a material for each pair of them."""
    size, longest_match = side * side // 2 * textures, struct.pack("<I", 1 << 11 | 255 << 3 | 7)
    packed = struct.pack("<IB", 0xFFFFFFFE, 0) + longest_match * 30
    packed += (b"\xff" * 4 + longest_match * 31) * (size // (31 * 258))
    pool = iff(b"POOL", struct.pack("<3I", 3518, len(packed), size) + packed + bytes(16))
    chunks = iff(b"LMIP", counted(b"black") + b"DXT1" + struct.pack("<3I", 1, side, side)) * textures
    for diffuse, glow in itertools.product(range(textures), repeat=2):
        parameters = struct.pack("<4I", 2, 5, 4, diffuse) + counted(b"$diffuse")
        parameters += struct.pack("<3I", 5, 4, glow) + counted(b"$glow")
        chunks += iff(b"STAT", struct.pack(">I", 1001) + counted(b"hull") + counted(b"ship") + parameters, b"NRML")
    root = iff(b"HIER", struct.pack("<i", -1) + counted(b"Root") + counted(b"") + bytes(36))
    return hod_of(pool, iff(b"HVMD", chunks), iff(b"DTRM", root))


def mad(clips=0, curves=0, keys=0):
    """Only the clips are there, whatever is claimed."""
    marks = b"".join(struct.pack("<I4fI", 6 * i, 0, 1, 0, 1, 0) for i in range(clips))
    names = b"".join(b"c%04d\0" % i for i in range(clips + 1))
    chunks = {b"INFO": struct.pack("<3I", 30, clips, curves), b"STRI": names, b"MARK": marks}
    chunks[b"CURV"] = struct.pack("<2I", 0, keys)
    return iff(b"MAD ", b"".join(iff(b"", data, tag) for tag, data in chunks.items()))


def gltf(data=b"", **parts):
    if data:
        parts["buffers"] = [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}]
        parts["bufferViews"] = [{"buffer": 0, "byteLength": len(data)}]
    return json.dumps({"asset": {"version": "2.0"}, **parts})


def glb(document):
    chunk = document.encode().ljust(-(-len(document) // 4) * 4)
    return struct.pack("<4s3I4s", b"glTF", 2, 20 + len(chunk), len(chunk), b"JSON") + chunk


def gltf_of_placements(depth, fan):
    """As simbake writes them: the first of a kind describes the asset, and the others are copies."""

    def node(children=(), **ours):
        return {"children": list(children), "extras": {"simbake": json.dumps({"v": 1, **ours})}}

    nodes = [node(range(1, 1 + fan), asset={})]
    for level in range(1, depth + 1):
        below = range(1 + level * fan, 1 + (level + 1) * fan) if level < depth else ()
        nodes.append(node(below, asset={}, placement={}, kind=level))
        nodes += [node(placement={}, kind=level)] * (fan - 1)
    return gltf(nodes=nodes)


def blend(fill):
    """`fill` takes a writer, and returns the object that the scene holds."""
    w = blend_writer.Writer(279, 8, "<")
    return w.finish(w.named("Scene", "SCBomb", lay=1, base=w.chain("Base", [{"object": fill(w), "lay": 1}])))


def blend_of_groups(depth, fan):
    def fill(w):
        members = [blend_writer.thing(w, "Leaf")]
        for level in range(depth):
            listed = w.chain("GroupObject", [{"ob": member} for member in members])
            group = w.named("Group", f"GR{level}", layer=1, gobject=listed)
            members = [blend_writer.thing(w, f"{i}", transflag=256, dup_group=group) for i in range(fan)]
        return members[0]

    return blend(fill)


def blend_of_faces(count):
    def fill(w):
        parts = {"mvert": w.one("MVert"), "mloop": w.one("MLoop"), "mpoly": w.one("MPoly", totloop=count)}
        return blend_writer.thing(w, "Mesh", type=1, data=w.named("Mesh", "MEbomb", totpoly=count, **parts))

    return blend(fill)


def blend_packed(size):
    return b"\x1f\x8b\x08\0\0\0\0\0\0\3" + deflated(b"BLENDER-v279") + deflated_zeros(size) + bytes(8)


# ---- Images


def images(side):
    """A picture in each format, whose header gives it this width and height."""

    def saved(kind):
        file = io.BytesIO()
        Image.new("RGB", (4, 4)).save(file, kind)
        return file.getvalue()

    def patched(data, at, form, value=side):
        return data[:at] + struct.pack(form, value, value) + data[at + struct.calcsize(form) :]

    png, jpeg, gif = patched(saved("PNG"), 16, ">II"), saved("JPEG"), patched(saved("GIF"), 6, "<HH")
    webp = b"RIFF" + struct.pack("<I8sIBI", 22, b"WEBPVP8L", 10, 0x2F, 0x3FFF | 0x3FFF << 14) + bytes(5)
    return {
        "png": png[:29] + struct.pack(">I", zlib.crc32(png[12:29])) + png[33:],
        "jpg": patched(jpeg, jpeg.index(b"\xff\xc0") + 5, ">HH"),
        "gif": patched(gif, gif.index(b",\0\0\0\0") + 5, "<HH"),
        "bmp": patched(saved("BMP"), 18, "<II"),
        "tga": patched(saved("TGA"), 12, "<HH"),
        "dds": patched(saved("DDS"), 12, "<II"),
        **({"webp": webp} if side == 0x4000 else {}),  # the most that it can say
    }
