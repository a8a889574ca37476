"""Models the tram of docs/guide-blender.md, and exports it as tram.glb:  blender --background --python tram.py"""

import math

import bpy


def paint(name, color):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*color, 1)
    return material


def finish(name, material):
    thing = bpy.context.object
    thing.name = thing.data.name = name
    thing.data.materials.append(material)
    bpy.ops.object.transform_apply(location=False)
    return thing


def box(name, material, centre, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size, calc_uvs=False)
    return finish(name, material)


def animate(owner, clip, keys, linear=False):
    """Each key is a frame, what has the property, its name and its value. Tracks of one name become one clip."""
    for frame, thing, path, value in keys:
        setattr(thing, path, value)
        thing.keyframe_insert(path, frame=frame)
    action = owner.animation_data.action
    for curve in action.fcurves if linear else ():
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    track = owner.animation_data.nla_tracks.new()
    track.name = clip
    track.strips.new(clip, 1, action)
    owner.animation_data.action = None


def add_wheels(material):
    for name, along in ("front_axle", -2), ("rear_axle", 2):
        bpy.ops.mesh.primitive_cylinder_add(vertices=12, radius=0.4, depth=1.6, location=(0, along, 0.4),
                                            rotation=(0, math.pi / 2, 0), calc_uvs=False)
        axle = finish(name, material)
        animate(axle, "Wheels", [(1, axle, "rotation_euler", (0, 0, 0)),
                                 (25, axle, "rotation_euler", (2 * math.pi, 0, 0))], linear=True)


def add_pantograph(material):
    """One mesh of two arms, each of which follows one bone."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    lower, upper = rig.data.edit_bones[0], rig.data.edit_bones.new("upper_arm")
    lower.name, lower.head, lower.tail = "lower_arm", (0, 0, 3.25), (0, 1.5, 3.25)
    upper.parent, upper.head, upper.tail = lower, (0, 1.5, 3.35), (0, 0, 3.35)
    bpy.ops.object.mode_set(mode="OBJECT")
    arms = [box(name, material, (0, 0.75, up), (0.1, 1.5, 0.08))
            for name, up in (("lower_arm", 3.25), ("upper_arm", 3.35))]
    for arm in arms:
        arm.vertex_groups.new(name=arm.name).add(range(8), 1, "REPLACE")
        arm.select_set(True)
    bpy.ops.object.join()
    mesh = bpy.context.object
    mesh.name = mesh.data.name = "pantograph"
    mesh.parent = rig
    mesh.modifiers.new("rig", "ARMATURE").object = rig
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    animate(rig, "PantoUp", [(frame, rig.pose.bones[name], "rotation_euler", (angle * share, 0, 0))
                             for frame, share in ((49, 1), (1, 0))
                             for name, angle in (("lower_arm", 0.6), ("upper_arm", 1.2))])


def add_blind(material):
    blind = box("blind", material, (0, -4.02, 2.9), (1.8, 0.02, 0.1))
    blind.shape_key_add(name="Basis")
    drawn = blind.shape_key_add(name="drawn")
    for point in drawn.data:
        point.co.z -= 0.6 * (point.co.z < 0)
    animate(blind.data.shape_keys, "Blind", [(25, drawn, "value", 1), (1, drawn, "value", 0)], linear=True)


bpy.ops.wm.read_factory_settings(use_empty=True)
red, cream, steel = paint("red", (0.6, 0.03, 0.03)), paint("cream", (0.9, 0.8, 0.55)), paint("steel", (0.1, 0.1, 0.1))
box("body", red, (0, 0, 1.9), (2.2, 8, 2.6))
door = box("door", cream, (1.13, -2.5, 1.7), (0.05, 1, 2))
animate(door, "DoorOpen", [(49, door, "location", (1.13, -1.6, 1.7)), (1, door, "location", (1.13, -2.5, 1.7))])
add_wheels(steel)
add_pantograph(steel)
add_blind(cream)
bpy.context.scene.frame_set(1)
bpy.ops.export_scene.gltf(filepath="tram.glb")
