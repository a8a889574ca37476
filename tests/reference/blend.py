#!/usr/bin/python3
"""Holds the .blend reader against Blender: the triangles and the bounds of what a scene shows before its logic runs.

    blend.py FILE.blend...

Needs `blender` on the PATH. Modifiers, shape keys, constraints and animation are taken off in Blender, since the reader
reports them and does not apply them. The logic is taken off by way of a brick file, so that is tried too.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))
from gltf_scene import Gltf  # noqa: E402

TOLERANCE = 1e-4  # of the scene's size

IN_BLENDER = """
import bpy, json, sys, numpy as np
for path in sys.argv[sys.argv.index("--") + 1:]:
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    if bpy.context.mode == "EDIT_MESH":
        bpy.ops.object.mode_set(mode="OBJECT")
    for thing in bpy.data.objects:
        thing.modifiers.clear()
        thing.constraints.clear()
        thing.animation_data_clear()
        thing.hide_viewport = False
        if thing.type == "MESH" and thing.data.shape_keys:
            thing.show_only_shape_key, thing.active_shape_key_index = True, 0
        if thing.instance_type != "COLLECTION":
            thing.instance_type = "NONE"
    for collection in bpy.data.collections:  # what was hidden only in the editor lies in collections of its own
        if collection.name.startswith("Hidden "):
            collection.hide_viewport = collection.hide_render = False
    triangles, points = 0, []
    for copy in bpy.context.evaluated_depsgraph_get().object_instances:
        thing = copy.object
        if thing.type == "MESH" and thing.original.type == "MESH" and not thing.original.hide_render:
            triangles += sum(len(face.vertices) - 2 for face in thing.data.polygons)
            used = {loop.vertex_index for loop in thing.data.loops}
            points += [(copy.matrix_world @ thing.data.vertices[i].co)[:] for i in used]
    points = np.array(points or [(0, 0, 0)])[:, [0, 2, 1]] * [1, 1, -1]
    print("\\nRESULT", json.dumps([path, triangles, points.min(0).tolist() + points.max(0).tolist()]), flush=True)
"""


def blender_figures(paths):
    command = ["blender", "-b", "--factory-startup", "--disable-autoexec", "--python-expr", IN_BLENDER, "--", *paths]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False).stdout
    rows = [json.loads(line[7:]) for line in output.splitlines() if line.startswith("RESULT ")]
    return {path: (triangles, np.array(bounds)) for path, triangles, bounds in rows}


def convert(*arguments):
    subprocess.run([ROOT / "build" / "bin" / "simbake", "convert", *arguments], capture_output=True, check=True)


def our_figures(path, folder):
    convert(path, folder / "scene.bricks")
    tree = ElementTree.parse(folder / "scene.bricks")
    for thing in list(tree.iter("object")):
        for controllers in thing.findall("controllers"):
            thing.remove(controllers)
    tree.write(folder / "scene.bricks")
    convert(folder / "scene.bricks", folder / "scene.glb", "--at", "0")
    corners = [batch["positions"].reshape(-1, 3) for batch in Gltf(folder / "scene.glb").soup()]
    points = np.concatenate(corners or [np.zeros((1, 3))])
    return len(points) // 3, np.array([*points.min(0), *points.max(0)])


def main():
    paths = [str(Path(path).resolve()) for path in sys.argv[1:]]
    reference, agreeing = blender_figures(paths), 0
    for path, (triangles, bounds) in reference.items():
        with tempfile.TemporaryDirectory() as folder:
            our_triangles, our_bounds = our_figures(path, Path(folder))
        error = np.abs(bounds - our_bounds).max() / max(np.ptp(bounds), 1e-9)
        if triangles == our_triangles and error <= TOLERANCE:
            agreeing += 1
        else:
            print(f"{path}: {our_triangles} triangles for Blender's {triangles}; the bounds differ by {error:.1e}")
    print(f"{agreeing} of {len(paths)} files agree; Blender read {len(reference)}")
    return agreeing != len(paths)


if __name__ == "__main__":
    sys.exit(main())
