#include "formats/openbve/installer/layout.h"

#include "base/map.h"
#include "base/path.h"
#include "formats/openbve/installer/folders.h"

typedef struct layout {
    sb_arena *arena;
    const sb_bve_package *package;
    const char *name; // the package's, fit for a folder
    sb_bve_members *members;
    sb_names names;     // the members'
    sb_names bases;     // the source's folders that stand for the shared folder
    const char *prefix; // or, if there are none, the folder in the zip that the source's root stands for
    sb_map kept;        // the folders directly in a base that keep their place
    const char *home;   // the folder in the zip for everything else
} layout;

// ---- Paths

// The path's first `count` folders, or NULL if it has fewer.
static const char *top_folders(sb_arena *arena, const char *path, int count) {
    const char *end = path;
    for (int i = 0; i < count && end; i++)
        end = strchr(end + 1, '/');
    return end ? sb_str_copy(arena, sb_str_between(path, end)) : NULL;
}

static const char *folder_holding_both(sb_arena *arena, const char *folder, const char *path) {
    while (!sb_path_below(folder, path))
        folder = sb_path_folder(arena, folder);
    return folder;
}

// The deepest base that holds the file, or NULL.
static const char *base_of(const layout *l, const char *name) {
    const char *deepest = NULL;
    for (uint32_t i = 0; i < l->bases.count; i++)
        if (sb_path_below(l->bases.at[i], name) && (!deepest || strlen(l->bases.at[i]) > strlen(deepest)))
            deepest = l->bases.at[i];
    return deepest;
}

// The folder directly in its base that holds the file, or NULL.
static const char *top_folder_of(const layout *l, const char *name) {
    const char *base = base_of(l, name), *slash = base ? strchr(sb_path_below(base, name), '/') : NULL;
    return slash ? sb_str_copy(l->arena, sb_str_between(name, slash)) : NULL;
}

static void keep_top_folder(layout *l, const char *name) {
    const char *folder = top_folder_of(l, name);
    if (folder)
        sb_map_put(&l->kept, sb_str_of(folder), 1);
}

// A pipeline's own folder has no name that outputs may depend on.
static const char *root_name(const layout *l) {
    const char *name = sb_path_name(l->package->root);
    return name[strspn(name, ".")] ? sb_path_safe_name(l->arena, sb_str_of(name)) : l->name;
}

// ---- Trains

// A train may use the files of a folder beside its own, or further off.
static const char *train_base(const layout *l, const char *train) {
    const char *base = sb_bve_through_folder(l->arena, train, "Train", true);
    if (base)
        return base;
    base = sb_path_folder(l->arena, train);
    SB_EACH (const sb_bve_member, member, *l->members)
        if (member->is_needed)
            base = folder_holding_both(l->arena, base, member->name);
    return base;
}

static bool is_train_folder(const layout *l, const char *base) {
    return sb_bve_is_named(*base ? base : l->package->root, "Train");
}

static bool needs_loose_file(const layout *l) {
    SB_EACH (const sb_bve_member, member, *l->members)
        if (member->is_needed && !strchr(member->name, '/'))
            return true;
    return false;
}

// The author's own Train folder is taken as it is. Without a train, the files are parts for one.
static void plan_trains(layout *l) {
    sb_names trains = sb_bve_train_folders(l->arena, &l->names);
    if (trains.count ? !*trains.at[0] : needs_loose_file(l)) {
        l->home = l->prefix = root_name(l);
        return;
    }
    for (uint32_t i = 0; i < trains.count; i++)
        sb_bve_add_folder(l->arena, &l->bases, train_base(l, trains.at[i]));
    if (!trains.count)
        SB_PUSH(l->arena, &l->bases, "");
    for (uint32_t i = 0; i < trains.count; i++)
        keep_top_folder(l, sb_path_join(l->arena, trains.at[i], "train.dat"));
    SB_EACH (const sb_bve_member, member, *l->members) {
        const char *base = base_of(l, member->name);
        if (base && is_train_folder(l, base))
            keep_top_folder(l, member->name);
    }
    l->home = trains.count ? sb_path_below(train_base(l, trains.at[0]), trains.at[0]) : l->name;
}

// ---- Routes

// The one folder in `kind`, such as Route/Seaside, that holds all that the package has there. With files in several,
// it is a new one. NULL if the package has nothing there.
static const char *own_folder_in(const layout *l, const char *kind) {
    const char *own = NULL;
    SB_EACH (const sb_bve_member, member, *l->members) {
        const char *base = base_of(l, member->name), *name = base ? sb_path_below(base, member->name) : NULL;
        const char *top = name ? top_folders(l->arena, name, 1) : NULL;
        if (!top || !sb_bve_is_named(top, kind))
            continue;
        const char *folder = top_folders(l->arena, name, 2);
        if (!folder || (own && strcmp(own, folder) != 0))
            return sb_path_join(l->arena, top, l->name);
        own = folder;
    }
    return own;
}

// A root within a Railway folder keeps its place there, and any other is taken for a folder of objects.
static void plan_part_of_railway(layout *l) {
    const char *root = sb_path_join(l->arena, l->package->root, "");
    const char *kind = sb_bve_through_folder(l->arena, root, SB_BVE_RAILWAY_FOLDERS, true);
    l->prefix = kind ? l->package->root + strlen(kind) - strlen(sb_path_name(kind))
                     : sb_path_join(l->arena, "Object", root_name(l));
    l->home = strchr(l->prefix, '/') ? l->prefix : sb_path_join(l->arena, l->prefix, l->name);
}

static void plan_routes(layout *l) {
    l->bases = sb_bve_railway_folders(l->arena, &l->names);
    if (!l->bases.count) {
        plan_part_of_railway(l);
        return;
    }
    SB_EACH (const sb_bve_member, member, *l->members) {
        const char *folder = top_folder_of(l, member->name);
        if (folder && sb_bve_is_named(folder, SB_BVE_RAILWAY_FOLDERS))
            keep_top_folder(l, member->name);
    }
    static const char *const kinds[] = {"Route", "Object", "Sound"};
    for (size_t i = 0; i < SB_COUNT(kinds) && !l->home; i++)
        l->home = own_folder_in(l, kinds[i]);
    if (!l->home)
        l->home = sb_path_join(l->arena, "Object", l->name);
}

// ---- Placing

// NULL for a file that would lie loose, such as a readme or a folder of screenshots.
static const char *own_place(const layout *l, const sb_bve_member *member) {
    if (l->prefix)
        return sb_path_join(l->arena, l->prefix, member->name);
    const char *base = base_of(l, member->name), *folder = top_folder_of(l, member->name);
    bool stays = base && (member->is_needed || (folder && sb_map_get(&l->kept, sb_str_of(folder)) != SB_NONE));
    return stays ? sb_path_below(base, member->name) : NULL;
}

// The folders that only lead down to a base are left off, and a name that is taken gets a number.
static const char *place_at_home(const layout *l, const char *name, const sb_map *taken) {
    const char *base = base_of(l, name);
    base = base ? base : folder_holding_both(l->arena, l->bases.at[0], name);
    const char *wanted = sb_path_join(l->arena, l->home, sb_path_below(base, name)), *place = wanted;
    sb_str stem = sb_path_stem(wanted);
    const char *end = stem.at + stem.size;
    for (uint32_t n = 2; sb_map_get(taken, sb_str_of(place)) != SB_NONE; n++)
        place = sb_sprintf(l->arena, "%.*s (%u)%s", (int)(end - wanted), wanted, n, end);
    return place;
}

const char *sb_bve_lay_out(sb_arena *arena, const sb_bve_package *package, sb_bve_members *members) {
    layout l = {.arena = arena,
                .package = package,
                .name = sb_path_safe_name(arena, sb_str_of(package->name)),
                .members = members,
                .kept.arena = arena};
    SB_EACH (const sb_bve_member, member, *members)
        SB_PUSH(arena, &l.names, member->name);
    if (strcmp(package->type, "Train") == 0)
        plan_trains(&l);
    else if (strcmp(package->type, "Route") == 0)
        plan_routes(&l);
    else
        l.home = l.prefix = "";
    SB_EACH (const sb_bve_member, member, *members)
        if (member->is_needed)
            keep_top_folder(&l, member->name);

    sb_map taken = {.arena = arena, .ignore_case = true};
    SB_EACH (sb_bve_member, member, *members)
        if (!member->is_description && (member->installed = own_place(&l, member)))
            sb_map_put(&taken, sb_str_of(member->installed), 1);
    SB_EACH (sb_bve_member, member, *members) {
        if (member->installed || member->is_description)
            continue;
        member->installed = place_at_home(&l, member->name, &taken);
        sb_map_put(&taken, sb_str_of(member->installed), 1);
    }
    return l.home;
}
