// The structs of content.h as tables. The order of the rows is the package format: add at the end only.
#include "runtime/package.h"

// clang-format off
static const sb_schema fact = SB_SCHEMA(sb_fact,
    SB_FIELD(sb_fact, key, TEXT),
    SB_FIELD(sb_fact, value, TEXT));

const sb_schema sb_op_schema = SB_SCHEMA(sb_op,
    SB_FIELD(sb_op, code, U32),
    SB_FIELD(sb_op, index, U32),
    SB_FIELD(sb_op, number, F64));

static const sb_schema key = SB_SCHEMA(sb_key,
    SB_FIELD(sb_key, x, F64),
    SB_FIELD(sb_key, y, F64),
    SB_FIELD(sb_key, interpolation, U32),
    SB_FIELD(sb_key, slope_in, F64),
    SB_FIELD(sb_key, slope_out, F64));

static const sb_schema curve = SB_SCHEMA(sb_curve,
    SB_RECORDS(sb_curve, keys, key),
    SB_FIELD(sb_curve, period, F64));

static const sb_schema node = SB_SCHEMA(sb_node,
    SB_FIELD(sb_node, name, TEXT),
    SB_FIELD(sb_node, parent, INDEX),
    SB_FIELD(sb_node, mesh, INDEX),
    SB_FIELD(sb_node, rest, F64),
    SB_FIELD(sb_node, hidden, BOOL),
    SB_FIELD(sb_node, state, INDEX),
    SB_FIELD(sb_node, near_m, F64),
    SB_FIELD(sb_node, far_m, F64),
    SB_FIELD(sb_node, own_distance, BOOL),
    SB_FIELD(sb_node, facing, U32),
    SB_FIELD(sb_node, inside_out, BOOL),
    SB_RECORDS(sb_node, facts, fact));

static const sb_schema signal = SB_SCHEMA(sb_signal,
    SB_FIELD(sb_signal, name, TEXT),
    SB_FIELD(sb_signal, alias, TEXT),
    SB_FIELD(sb_signal, kind, U32),
    SB_FIELD(sb_signal, initial, F64),
    SB_FIELD(sb_signal, unit, TEXT),
    SB_FIELD(sb_signal, control, U32),
    SB_FIELD(sb_signal, min, F64),
    SB_FIELD(sb_signal, max, F64),
    SB_FIELD(sb_signal, family, INDEX),
    SB_FIELD(sb_signal, member, I32),
    SB_FIELD(sb_signal, measure, U32),
    SB_RECORDS(sb_signal, follows, sb_op_schema));

static const sb_schema damper = SB_SCHEMA(sb_damper,
    SB_FIELD(sb_damper, frequency_rad_s, F64),
    SB_FIELD(sb_damper, ratio, F64));

static const sb_schema baked = SB_SCHEMA(sb_baked,
    SB_FIELD(sb_baked, kind, U32),
    SB_FIELD(sb_baked, of, U32),
    SB_FIELD(sb_baked, signal, INDEX),
    SB_FIELD(sb_baked, curve, INDEX),
    SB_FIELD(sb_baked, offset, F64),
    SB_FIELD(sb_baked, rate, F64),
    SB_FIELD(sb_baked, period, F64),
    SB_FIELD(sb_baked, error_m, F64),
    SB_FIELD(sb_baked, why, TEXT),
    SB_RECORDS(sb_baked, source, sb_op_schema),
    SB_FIELD(sb_baked, formula_only, BOOL));

static const sb_schema driver = SB_SCHEMA(sb_driver,
    SB_FIELD(sb_driver, node, INDEX),
    SB_FIELD(sb_driver, channel, U32),
    SB_FIELD(sb_driver, axis, F64),
    SB_FIELD(sb_driver, signal, INDEX),
    SB_FIELD(sb_driver, group, INDEX),
    SB_RECORDS(sb_driver, formula, sb_op_schema),
    SB_FIELD(sb_driver, text, TEXT),
    SB_RECORD(sb_driver, damper, damper),
    SB_RECORD(sb_driver, baked, baked));

static const sb_schema group = SB_SCHEMA(sb_group,
    SB_FIELD(sb_group, refresh_s, F64),
    SB_FIELD(sb_group, state_count, U32));

static const sb_schema track = SB_SCHEMA(sb_track,
    SB_FIELD(sb_track, signal, INDEX),
    SB_FIELD(sb_track, curve, INDEX));

static const sb_schema clip = SB_SCHEMA(sb_clip,
    SB_FIELD(sb_clip, name, TEXT),
    SB_FIELD(sb_clip, length_s, F64),
    SB_RECORDS(sb_clip, tracks, track),
    SB_FIELD(sb_clip, cue, BOOL));

static const sb_schema machine = SB_SCHEMA(sb_machine,
    SB_FIELD(sb_machine, kind, TEXT),
    SB_FIELD(sb_machine, version, U32),
    SB_BLOB(sb_machine, data));

static const sb_schema emitter = SB_SCHEMA(sb_emitter,
    SB_FIELD(sb_emitter, node, INDEX),
    SB_FIELD(sb_emitter, sound, INDEX),
    SB_FIELD(sb_emitter, radius_m, F32),
    SB_FIELD(sb_emitter, volume, F32),
    SB_FIELD(sb_emitter, pitch, F32),
    SB_FIELD(sb_emitter, group, INDEX),
    SB_FIELD(sb_emitter, state, INDEX),
    SB_FIELD(sb_emitter, on_show, BOOL),
    SB_FIELD(sb_emitter, on_hide, BOOL));

static const sb_schema view = SB_SCHEMA(sb_view,
    SB_FIELD(sb_view, name, TEXT),
    SB_FIELD(sb_view, node, INDEX),
    SB_FIELD(sb_view, fov_y_rad, F64));

static const sb_schema binding = SB_SCHEMA(sb_binding,
    SB_FIELD(sb_binding, signal, INDEX),
    SB_RECORDS(sb_binding, formula, sb_op_schema));

static const sb_schema skin = SB_SCHEMA(sb_skin,
    SB_FIELD(sb_skin, material, INDEX),
    SB_FIELD(sb_skin, replacement, INDEX));

static const sb_schema placement = SB_SCHEMA(sb_placement,
    SB_FIELD(sb_placement, name, TEXT),
    SB_FIELD(sb_placement, node, INDEX),
    SB_FIELD(sb_placement, asset, INDEX),
    SB_RECORDS(sb_placement, bindings, binding),
    SB_RECORDS(sb_placement, skins, skin));

const sb_schema sb_asset_schema = SB_SCHEMA(sb_asset,
    SB_FIELD(sb_asset, name, TEXT),
    SB_RECORDS(sb_asset, nodes, node),
    SB_RECORDS(sb_asset, signals, signal),
    SB_RECORDS(sb_asset, curves, curve),
    SB_RECORDS(sb_asset, groups, group),
    SB_RECORDS(sb_asset, drivers, driver),
    SB_RECORDS(sb_asset, clips, clip),
    SB_RECORDS(sb_asset, machines, machine),
    SB_RECORDS(sb_asset, emitters, emitter),
    SB_RECORDS(sb_asset, views, view),
    SB_RECORDS(sb_asset, placements, placement),
    SB_FIELD(sb_asset, clock_s, F64),
    SB_FIELD(sb_asset, interior, BOOL),
    SB_RECORDS(sb_asset, facts, fact),
    SB_RECORDS(sb_asset, retired, driver));

static const sb_schema part = SB_SCHEMA(sb_part,
    SB_FIELD(sb_part, primitive, U32),
    SB_FIELD(sb_part, material, INDEX),
    SB_FIELD(sb_part, first_index, U32),
    SB_FIELD(sb_part, index_count, U32));

static const sb_schema mesh = SB_SCHEMA(sb_mesh,
    SB_FIELD(sb_mesh, name, TEXT),
    SB_BLOB(sb_mesh, vertices),
    SB_BLOB(sb_mesh, colors),
    SB_BLOB(sb_mesh, indices),
    SB_RECORDS(sb_mesh, parts, part));

const sb_schema sb_material_schema = SB_SCHEMA(sb_material,
    SB_FIELD(sb_material, name, TEXT),
    SB_FIELD(sb_material, color, F32),
    SB_FIELD(sb_material, emissive, F32),
    SB_FIELD(sb_material, image, INDEX),
    SB_FIELD(sb_material, night_image, INDEX),
    SB_FIELD(sb_material, alpha_mode, U32),
    SB_FIELD(sb_material, alpha_cutoff, F32),
    SB_FIELD(sb_material, clamp_u, BOOL),
    SB_FIELD(sb_material, clamp_v, BOOL),
    SB_FIELD(sb_material, double_sided, BOOL),
    SB_FIELD(sb_material, unlit, BOOL),
    SB_FIELD(sb_material, crossfade, BOOL),
    SB_FIELD(sb_material, glow_half_distance_m, F32),
    SB_FIELD(sb_material, glow_exponent, U32),
    SB_FIELD(sb_material, spot, BOOL),
    SB_FIELD(sb_material, spot_cos_inner, F32),
    SB_FIELD(sb_material, spot_cos_outer, F32),
    SB_FIELD(sb_material, skin, U32));

static const sb_schema image = SB_SCHEMA(sb_image,
    SB_FIELD(sb_image, name, TEXT),
    SB_BLOB(sb_image, data),
    SB_FIELD(sb_image, keyed, BOOL),
    SB_FIELD(sb_image, key, U8),
    SB_FIELD(sb_image, upside_down, BOOL));

static const sb_schema sound = SB_SCHEMA(sb_sound,
    SB_FIELD(sb_sound, name, TEXT),
    SB_BLOB(sb_sound, data));

static const sb_schema entry = SB_SCHEMA(sb_entry,
    SB_FIELD(sb_entry, name, TEXT),
    SB_FIELD(sb_entry, asset, INDEX));

const sb_schema sb_scene_schema = SB_SCHEMA(sb_scene,
    SB_RECORDS(sb_scene, assets, sb_asset_schema),
    SB_RECORDS(sb_scene, meshes, mesh),
    SB_RECORDS(sb_scene, materials, sb_material_schema),
    SB_RECORDS(sb_scene, images, image),
    SB_RECORDS(sb_scene, sounds, sound),
    SB_RECORDS(sb_scene, entries, entry));

const sb_schema sb_listing_schema = SB_SCHEMA(sb_listing,
    SB_RECORDS(sb_listing, entries, entry));
// clang-format on
