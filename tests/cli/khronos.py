"""Checks glTF files with the Khronos validator, and for what that does not look at.

    self.assertEqual(khronos.problems(paths), [])

Starting the validator takes longer than most files do, so give it many at once.
"""

import json
import struct
import subprocess
from pathlib import Path


def document(path):
    data = Path(path).read_bytes()
    if data[:4] == b"glTF":
        data = data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]
    return json.loads(data)


def _exists(doc, pointer):
    try:
        for step in pointer.split("/")[1:]:
            doc = doc[int(step) if isinstance(doc, list) else step]
    except (KeyError, IndexError):
        return False
    return True


def _dangling_pointers(path):
    doc = document(path)
    for animation in doc.get("animations", []):
        for channel in animation["channels"]:
            pointer = channel["target"].get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer")
            if pointer and not _exists(doc, pointer):
                yield f"{path}: clip {animation.get('name')} animates {pointer}, which does not exist"


def problems(paths):
    """Every error and warning, a line each."""
    paths = [str(path) for path in paths]
    command = ["node", Path(__file__).with_name("khronos.js")]
    result = subprocess.run(command, input="\n".join(paths), stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return result.stdout.splitlines() or [line for path in paths for line in _dangling_pointers(path)]
