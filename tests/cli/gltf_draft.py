"""Small glTF files for tests to read."""

import base64
import io
import json

import numpy as np
from PIL import Image

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"<u2": 5123, "<f4": 5126}


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Draft:
    """A document whose node `part` is a square from -1 to 1 that faces -Z, with material 0."""

    def __init__(self, **material):
        self.doc = {"asset": {"version": "2.0"}, "materials": [{"name": "paint", **material}]}
        self.doc.update(scene=0, scenes=[{"nodes": [0]}], nodes=[{"name": "part", "mesh": 0}])
        self.primitive = {"material": 0, "indices": self.accessor([0, 1, 2, 2, 1, 3], "<u2"), "attributes": {}}
        self.doc["meshes"] = [{"primitives": [self.primitive]}]
        self.material = self.doc["materials"][0]
        self.attribute("POSITION", [[1, 1, 0], [1, -1, 0], [-1, 1, 0], [-1, -1, 0]])
        self.attribute("NORMAL", [[0, 0, -1]] * 4)
        self.attribute("TEXCOORD_0", [[0, 0], [0, 1], [1, 0], [1, 1]])

    def add(self, name, item):
        self.doc.setdefault(name, []).append(item)
        return len(self.doc[name]) - 1

    def accessor(self, rows, kind="<f4"):
        values = np.array(rows, kind).reshape(len(rows), -1)
        buffer = self.add("buffers", {"uri": data_uri(values.tobytes()), "byteLength": values.nbytes})
        view = self.add("bufferViews", {"buffer": buffer, "byteLength": values.nbytes})
        shape = {"count": len(values), "type": TYPES[values.shape[1]]}
        return self.add("accessors", {"bufferView": view, "componentType": COMPONENTS[kind], **shape})

    def attribute(self, name, rows):
        self.primitive["attributes"][name] = self.accessor(rows)

    def texture(self, *texels, **sampler):
        """A reference to an image of upright stripes."""
        file = io.BytesIO()
        Image.fromarray(np.array([texels], np.uint8).repeat(8, 0).repeat(8, 1)).save(file, "PNG")
        source = self.add("images", {"uri": data_uri(file.getvalue())})
        return {"index": self.add("textures", {"source": source, "sampler": self.add("samplers", sampler)})}

    def clip(self, name, path, times, values, interpolation="LINEAR"):
        """`path` is a property of the node, or a pointer."""
        target = {"node": 0, "path": path}
        if path.startswith("/"):
            target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        self.add("animations", {"name": name, "channels": [{"sampler": 0, "target": target}], "samplers": [sampler]})

    def text(self):
        return json.dumps(self.doc)
