// The structs of scene.h as tables. The order of the rows is the package format: add at the end only.
#include "scene/scene.h"
#include "scene/schema.h"

// clang-format off
static const sb_schema metadata_item = SB_SCHEMA(sb_metadata_item,
    SB_FIELD("key", sb_metadata_item, key, TEXT),
    SB_FIELD("value", sb_metadata_item, value, TEXT));

const sb_schema sb_op_schema = SB_SCHEMA(sb_op,
    SB_FIELD("code", sb_op, code, U32),
    SB_FIELD("index", sb_op, index, U32),
    SB_FIELD("number", sb_op, number, F64));

static const sb_schema key = SB_SCHEMA(sb_key,
    SB_FIELD("x", sb_key, x, F64),
    SB_FIELD("y", sb_key, y, F64),
    SB_FIELD("interpolation", sb_key, interpolation, U32),
    SB_FIELD("slope_in", sb_key, slope_in, F64),
    SB_FIELD("slope_out", sb_key, slope_out, F64));

static const sb_schema curve = SB_SCHEMA(sb_curve,
    SB_RECORDS("keys", sb_curve, keys, key),
    SB_FIELD("period", sb_curve, period, F64));

static const sb_schema click_action = SB_SCHEMA(sb_click_action,
    SB_FIELD("input", sb_click_action, input, INDEX),
    SB_RECORDS("value", sb_click_action, value, sb_op_schema),
    SB_FIELD("momentary", sb_click_action, momentary, BOOL));

static const sb_schema click = SB_SCHEMA(sb_click,
    SB_FIELD("area", sb_click, area, F64),
    SB_RECORDS("actions", sb_click, actions, click_action));

static const sb_schema joint = SB_SCHEMA(sb_joint,
    SB_FIELD("node", sb_joint, node, INDEX),
    SB_FIELD("inverse_bind", sb_joint, inverse_bind, F64));

static const sb_schema lamp = SB_SCHEMA(sb_lamp,
    SB_FIELD("kind", sb_lamp, kind, U32),
    SB_FIELD("color", sb_lamp, color, F32),
    SB_FIELD("linear", sb_lamp, linear, F32),
    SB_FIELD("quadratic", sb_lamp, quadratic, F32),
    SB_FIELD("range_m", sb_lamp, range_m, F32),
    SB_FIELD("cos_inner", sb_lamp, cos_inner, F32),
    SB_FIELD("cos_outer", sb_lamp, cos_outer, F32));

static const sb_schema world = SB_SCHEMA(sb_ambience,
    SB_FIELD("signal", sb_ambience, signal, INDEX),
    SB_FIELD("color", sb_ambience, color, F32),
    SB_FIELD("ambient", sb_ambience, ambient, F32),
    SB_FIELD("fog_start_m", sb_ambience, fog.start_m, F32),
    SB_FIELD("fog_end_m", sb_ambience, fog.end_m, F32),
    SB_FIELD("fog_color", sb_ambience, fog.color, F32));

const sb_schema sb_node_schema = SB_SCHEMA(sb_node,
    SB_FIELD("name", sb_node, name, TEXT),
    SB_FIELD("parent", sb_node, parent, INDEX),
    SB_FIELD("mesh", sb_node, mesh, INDEX),
    SB_FIELD("rest", sb_node, rest, F64),
    SB_FIELD("hidden", sb_node, hidden, BOOL),
    SB_FIELD("state", sb_node, state, INDEX),
    SB_FIELD("near_m", sb_node, near_m, F64),
    SB_FIELD("far_m", sb_node, far_m, F64),
    SB_FIELD("own_distance", sb_node, own_distance, BOOL),
    SB_FIELD("facing", sb_node, facing, U32),
    SB_FIELD("inside_out", sb_node, inside_out, BOOL),
    SB_RECORDS("facts", sb_node, metadata, metadata_item),
    SB_RECORDS("clicks", sb_node, clicks, click),
    SB_RECORDS("joints", sb_node, joints, joint),
    SB_RECORDS("lamps", sb_node, lamps, lamp));

static const sb_schema signal = SB_SCHEMA(sb_signal,
    SB_FIELD("name", sb_signal, name, TEXT),
    SB_FIELD("alias", sb_signal, alias, TEXT),
    SB_FIELD("kind", sb_signal, kind, U32),
    SB_FIELD("initial", sb_signal, initial, F64),
    SB_FIELD("unit", sb_signal, unit, TEXT),
    SB_FIELD("control", sb_signal, control, U32),
    SB_FIELD("min", sb_signal, min, F64),
    SB_FIELD("max", sb_signal, max, F64),
    SB_FIELD("family", sb_signal, family, INDEX),
    SB_FIELD("member", sb_signal, member, I32),
    SB_FIELD("measure", sb_signal, measure, U32),
    SB_RECORDS("follows", sb_signal, follows, sb_op_schema),
    SB_RECORDS("tie", sb_signal, tie, sb_op_schema));

static const sb_schema damper = SB_SCHEMA(sb_damper,
    SB_FIELD("frequency_rad_s", sb_damper, frequency_rad_s, F64),
    SB_FIELD("ratio", sb_damper, ratio, F64));

static const sb_schema baked = SB_SCHEMA(sb_baked,
    SB_FIELD("kind", sb_baked, kind, U32),
    SB_FIELD("of", sb_baked, of, U32),
    SB_FIELD("signal", sb_baked, signal, INDEX),
    SB_FIELD("curve", sb_baked, curve, INDEX),
    SB_FIELD("offset", sb_baked, offset, F64),
    SB_FIELD("rate", sb_baked, rate, F64),
    SB_FIELD("period", sb_baked, period, F64),
    SB_FIELD("error_m", sb_baked, error_m, F64),
    SB_FIELD("why", sb_baked, why, TEXT),
    SB_RECORDS("source", sb_baked, source, sb_op_schema),
    SB_FIELD("formula_only", sb_baked, formula_only, BOOL));

static const sb_schema keyframes = SB_SCHEMA(sb_keyframes,
    SB_LIST("times", sb_keyframes, times, F64),
    SB_LIST("interpolations", sb_keyframes, interpolations, U8),
    SB_LIST("values", sb_keyframes, values, F32),
    SB_LIST("slopes", sb_keyframes, slopes, F32));

static const sb_schema driver = SB_SCHEMA(sb_driver,
    SB_FIELD("node", sb_driver, node, INDEX),
    SB_FIELD("channel", sb_driver, channel, U32),
    SB_FIELD("axis", sb_driver, axis, F64),
    SB_FIELD("signal", sb_driver, signal, INDEX),
    SB_FIELD("group", sb_driver, group, INDEX),
    SB_RECORDS("formula", sb_driver, formula, sb_op_schema),
    SB_FIELD("text", sb_driver, text, TEXT),
    SB_RECORD("damper", sb_driver, damper, damper),
    SB_RECORD("baked", sb_driver, baked, baked),
    SB_RECORD("keyframes", sb_driver, keyframes, keyframes));

static const sb_schema group = SB_SCHEMA(sb_group,
    SB_FIELD("refresh_s", sb_group, refresh_s, F64),
    SB_FIELD("state_count", sb_group, state_count, U32));

static const sb_schema track = SB_SCHEMA(sb_track,
    SB_FIELD("signal", sb_track, signal, INDEX),
    SB_FIELD("curve", sb_track, curve, INDEX));

static const sb_schema clip = SB_SCHEMA(sb_clip,
    SB_FIELD("name", sb_clip, name, TEXT),
    SB_FIELD("length_s", sb_clip, length_s, F64),
    SB_RECORDS("tracks", sb_clip, tracks, track),
    SB_FIELD("cue", sb_clip, cue, BOOL));

static const sb_schema machine = SB_SCHEMA(sb_machine,
    SB_FIELD("kind", sb_machine, kind, TEXT),
    SB_FIELD("version", sb_machine, version, U32),
    SB_BLOB("data", sb_machine, data));

static const sb_schema emitter = SB_SCHEMA(sb_emitter,
    SB_FIELD("node", sb_emitter, node, INDEX),
    SB_FIELD("sound", sb_emitter, sound, INDEX),
    SB_FIELD("radius_m", sb_emitter, radius_m, F32),
    SB_FIELD("volume", sb_emitter, volume, F32),
    SB_FIELD("pitch", sb_emitter, pitch, F32),
    SB_FIELD("group", sb_emitter, group, INDEX),
    SB_FIELD("state", sb_emitter, state, INDEX),
    SB_FIELD("on_show", sb_emitter, on_show, BOOL),
    SB_FIELD("on_hide", sb_emitter, on_hide, BOOL));

static const sb_schema view = SB_SCHEMA(sb_view,
    SB_FIELD("name", sb_view, name, TEXT),
    SB_FIELD("node", sb_view, node, INDEX),
    SB_FIELD("fov_y_rad", sb_view, fov_y_rad, F64),
    SB_FIELD("half_width_m", sb_view, half_width_m, F64),
    SB_FIELD("half_height_m", sb_view, half_height_m, F64),
    SB_FIELD("aspect", sb_view, aspect, F64));

static const sb_schema binding = SB_SCHEMA(sb_binding,
    SB_FIELD("signal", sb_binding, signal, INDEX),
    SB_RECORDS("formula", sb_binding, formula, sb_op_schema));

static const sb_schema material_override = SB_SCHEMA(sb_material_override,
    SB_FIELD("material", sb_material_override, material, INDEX),
    SB_FIELD("replacement", sb_material_override, replacement, INDEX));

const sb_schema sb_placement_schema = SB_SCHEMA(sb_placement,
    SB_FIELD("name", sb_placement, name, TEXT),
    SB_FIELD("node", sb_placement, node, INDEX),
    SB_FIELD("asset", sb_placement, asset, INDEX),
    SB_RECORDS("bindings", sb_placement, bindings, binding),
    SB_RECORDS("skins", sb_placement, overrides, material_override));

const sb_schema sb_asset_schema = SB_SCHEMA(sb_asset,
    SB_FIELD("name", sb_asset, name, TEXT),
    SB_RECORDS("nodes", sb_asset, nodes, sb_node_schema),
    SB_RECORDS("signals", sb_asset, signals, signal),
    SB_RECORDS("curves", sb_asset, curves, curve),
    SB_RECORDS("groups", sb_asset, groups, group),
    SB_RECORDS("drivers", sb_asset, drivers, driver),
    SB_RECORDS("clips", sb_asset, clips, clip),
    SB_RECORDS("machines", sb_asset, machines, machine),
    SB_RECORDS("emitters", sb_asset, emitters, emitter),
    SB_RECORDS("views", sb_asset, views, view),
    SB_RECORDS("placements", sb_asset, placements, sb_placement_schema),
    SB_FIELD("clock_s", sb_asset, clock_s, F64),
    SB_FIELD("interior", sb_asset, interior, BOOL),
    SB_RECORDS("facts", sb_asset, metadata, metadata_item),
    SB_RECORDS("retired", sb_asset, folded, driver),
    SB_RECORD("line", sb_asset, line, sb_line_schema),
    SB_RECORDS("worlds", sb_asset, worlds, world));

static const sb_schema part = SB_SCHEMA(sb_part,
    SB_FIELD("primitive", sb_part, primitive, U32),
    SB_FIELD("material", sb_part, material, INDEX),
    SB_FIELD("first_index", sb_part, first_index, U32),
    SB_FIELD("index_count", sb_part, index_count, U32));

static const sb_schema stream = SB_SCHEMA(sb_stream,
    SB_FIELD("attribute", sb_stream, attribute, U32),
    SB_FIELD("set", sb_stream, set, U32),
    SB_BLOB("values", sb_stream, values),
    SB_FIELD("name", sb_stream, name, TEXT));

const sb_schema sb_mesh_schema = SB_SCHEMA(sb_mesh,
    SB_FIELD("name", sb_mesh, name, TEXT),
    SB_BLOB("vertices", sb_mesh, vertices),
    SB_BLOB("colors", sb_mesh, colors),
    SB_BLOB("indices", sb_mesh, indices),
    SB_RECORDS("parts", sb_mesh, parts, part),
    SB_RECORDS("streams", sb_mesh, streams, stream));

static const sb_schema sampling = SB_SCHEMA(sb_sampling,
    SB_FIELD("mirror_u", sb_sampling, mirror_u, BOOL),
    SB_FIELD("mirror_v", sb_sampling, mirror_v, BOOL),
    SB_FIELD("nearest_magnified", sb_sampling, nearest_magnified, BOOL),
    SB_FIELD("nearest_minified", sb_sampling, nearest_minified, BOOL),
    SB_FIELD("nearest_mipmap", sb_sampling, nearest_mipmap, BOOL),
    SB_FIELD("no_mipmaps", sb_sampling, no_mipmaps, BOOL));

static const sb_schema texture = SB_SCHEMA(sb_texture,
    SB_FIELD("slot", sb_texture, slot, U32),
    SB_FIELD("image", sb_texture, image, INDEX),
    SB_FIELD("uv_set", sb_texture, uv_set, U32),
    SB_FIELD("strength", sb_texture, strength, F32),
    SB_FIELD("clamp_u", sb_texture, clamp_u, BOOL),
    SB_FIELD("clamp_v", sb_texture, clamp_v, BOOL),
    SB_RECORD("sampling", sb_texture, sampling, sampling));

static const sb_schema variant = SB_SCHEMA(sb_variant,
    SB_FIELD("name", sb_variant, name, TEXT),
    SB_FIELD("material", sb_variant, material, INDEX));

const sb_schema sb_material_schema = SB_SCHEMA(sb_material,
    SB_FIELD("name", sb_material, name, TEXT),
    SB_FIELD("color", sb_material, color, F32),
    SB_FIELD("emissive", sb_material, emissive, F32),
    SB_FIELD("image", sb_material, image, INDEX),
    SB_FIELD("night_image", sb_material, night_image, INDEX),
    SB_FIELD("alpha_mode", sb_material, alpha_mode, U32),
    SB_FIELD("alpha_cutoff", sb_material, alpha_cutoff, F32),
    SB_FIELD("clamp_u", sb_material, clamp_u, BOOL),
    SB_FIELD("clamp_v", sb_material, clamp_v, BOOL),
    SB_FIELD("double_sided", sb_material, double_sided, BOOL),
    SB_FIELD("unlit", sb_material, unlit, BOOL),
    SB_FIELD("crossfade", sb_material, crossfade, BOOL),
    SB_FIELD("glow_half_distance_m", sb_material, glow_half_distance_m, F32),
    SB_FIELD("glow_exponent", sb_material, glow_exponent, U32),
    SB_FIELD("spot", sb_material, spot, BOOL),
    SB_FIELD("spot_cos_inner", sb_material, spot_cos_inner, F32),
    SB_FIELD("spot_cos_outer", sb_material, spot_cos_outer, F32),
    SB_FIELD("skin", sb_material, skin, U32),
    SB_RECORD("sampling", sb_material, sampling, sampling),
    SB_RECORDS("textures", sb_material, textures, texture),
    SB_RECORDS("variants", sb_material, variants, variant),
    SB_FIELD("emission_adds", sb_material, emission_adds, BOOL),
    SB_FIELD("emissive_strength", sb_material, emissive_strength, F32),
    SB_FIELD("pbr", sb_material, pbr, BOOL),
    SB_FIELD("metallic", sb_material, metallic, F32),
    SB_FIELD("roughness", sb_material, roughness, F32),
    SB_FIELD("transmission", sb_material, transmission, F32),
    SB_FIELD("ior", sb_material, ior, F32));

const sb_schema sb_image_schema = SB_SCHEMA(sb_image,
    SB_FIELD("name", sb_image, name, TEXT),
    SB_BLOB("data", sb_image, data),
    SB_FIELD("keyed", sb_image, keyed, BOOL),
    SB_FIELD("key", sb_image, key, U8),
    SB_FIELD("upside_down", sb_image, upside_down, BOOL),
    SB_FIELD("width", sb_image, width, U32),
    SB_FIELD("height", sb_image, height, U32),
    SB_FIELD("alpha", sb_image, alpha, U32));

static const sb_schema sound = SB_SCHEMA(sb_sound,
    SB_FIELD("name", sb_sound, name, TEXT),
    SB_BLOB("data", sb_sound, data));

static const sb_schema costs = SB_SCHEMA(sb_costs,
    SB_FIELD("steps", sb_costs, steps, F64),
    SB_FIELD("draws", sb_costs, draws, F64),
    SB_FIELD("bytes", sb_costs, bytes, F64));

const sb_schema sb_entry_schema = SB_SCHEMA(sb_entry,
    SB_FIELD("name", sb_entry, name, TEXT),
    SB_FIELD("asset", sb_entry, asset, INDEX),
    SB_RECORD("unbaked", sb_entry, unbaked, costs),
    SB_RECORD("baked", sb_entry, baked, costs));

const sb_schema sb_scene_schema = SB_SCHEMA(sb_scene,
    SB_RECORDS("assets", sb_scene, assets, sb_asset_schema),
    SB_RECORDS("meshes", sb_scene, meshes, sb_mesh_schema),
    SB_RECORDS("materials", sb_scene, materials, sb_material_schema),
    SB_RECORDS("images", sb_scene, images, sb_image_schema),
    SB_RECORDS("sounds", sb_scene, sounds, sound),
    SB_RECORDS("entries", sb_scene, entries, sb_entry_schema));
// clang-format on
