#!/usr/bin/python3
"""Draws .blend files from their own cameras in Blender and in simplay, side by side, for a person to judge.

    blend_pictures.py BIN FOLDER FILE.blend...

Needs `blender` on the PATH. FOLDER gets sheet.png, and keeps Blender's pictures for the next run. A Blender after 2.79
drops the old materials' textures and dims their lamps, so a light is added at its camera, and at best framing, shapes
and colours agree.
"""

import subprocess
import sys
from pathlib import Path

from PIL import Image, ImageDraw

WIDTH, HEIGHT, COLUMNS = 240, 135, 3

IN_BLENDER = f"""
import bpy, sys
arguments = sys.argv[sys.argv.index("--") + 1:]
for path, picture in zip(arguments[::2], arguments[1::2]):
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    scene = bpy.context.scene
    render = scene.render
    if not scene.camera:
        continue
    wide = render.resolution_x * {HEIGHT} > render.resolution_y * {WIDTH}
    scale = {WIDTH} / render.resolution_x if wide else {HEIGHT} / render.resolution_y
    render.resolution_x, render.resolution_y = round(render.resolution_x * scale), round(render.resolution_y * scale)
    render.engine, render.resolution_percentage, render.filepath = "CYCLES", 100, picture
    render.use_compositing = render.use_sequencer = render.use_border = render.film_transparent = False
    render.use_multiview, render.image_settings.file_format = False, "PNG"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 6, 0, False
    scene.view_settings.view_transform = "Standard"
    if bpy.data.version < (2, 61):  # these had a sensor of 32 mm; a Blender after 2.79 gives them one of 36
        scene.camera.data.sensor_width = 32
    torch = bpy.data.objects.new("torch", bpy.data.lights.new("torch", "SUN"))
    torch.parent, torch.data.energy, torch.data.cycles.cast_shadow = scene.camera, 1.5, False
    scene.collection.objects.link(torch)
    bpy.ops.render.render(write_still=True)
"""


def draw_in_blender(pictures: dict[Path, Path]) -> None:
    arguments = [str(name) for path, picture in pictures.items() if not picture.exists() for name in (path, picture)]
    command = ["blender", "-b", "--factory-startup", "--disable-autoexec", "--python-expr", IN_BLENDER, "--"]
    if arguments:
        subprocess.run([*command, *arguments], capture_output=True, check=False)


def draw_in_simplay(programs: Path, path: Path, size: tuple[int, int], picture: Path) -> None:
    picture.unlink(missing_ok=True)
    flags = ["--size", "{}x{}".format(*size), "--screenshot", str(picture)]
    subprocess.run([str(programs / "simbake"), "play", str(path), *flags], capture_output=True, check=False)


def main() -> None:
    programs, folder, *paths = (Path(argument).resolve() for argument in sys.argv[1:])
    folder.mkdir(exist_ok=True)
    theirs = {path: folder / f"{path.parent.name}-{path.stem}.png" for path in paths}
    draw_in_blender(theirs)
    paths = [path for path in paths if theirs[path].exists()]
    cell = (2 * WIDTH + 10, HEIGHT + 14)
    sheet = Image.new("RGB", (COLUMNS * cell[0], -(-len(paths) // COLUMNS) * cell[1]), "white")
    for index, path in enumerate(paths):
        x, y = index % COLUMNS * cell[0], index // COLUMNS * cell[1]
        ImageDraw.Draw(sheet).text((x, y + 2), f"{theirs[path].stem}: Blender, simplay", "black")
        reference, ours = Image.open(theirs[path]), folder / "ours.png"
        sheet.paste(reference, (x, y + 14))
        draw_in_simplay(programs, path, reference.size, ours)
        if ours.exists():
            sheet.paste(Image.open(ours), (x + WIDTH + 2, y + 14))
    sheet.save(folder / "sheet.png")


if __name__ == "__main__":
    main()
