#include "formats/openbve/installer/installer.h"

#include "base/bytes.h"
#include "base/digests.h"
#include "base/path.h"
#include "formats/openbve/installer/folders.h"
#include "formats/openbve/installer/layout.h"
#include "formats/openbve/installer/version.h"
#include "io/markup.h"
#include "io/xml.h"

bool sb_bve_describes_package(const char *path) {
    return sb_bve_is_named(path, "Package.xml Package.png Package.rtf");
}

const char *sb_bve_package_type(sb_arena *arena, sb_bytes xml) {
    static const char *const types[] = {"Route", "Train", "Other"};
    const sb_xml *root = sb_xml_parse(arena, "Package.xml", xml, (sb_xml_options){0}, NULL);
    const sb_xml *type = sb_xml_child(sb_xml_child(root, "Package"), "PackageType");
    for (size_t i = 0; type && i < SB_COUNT(types); i++)
        if (strcmp(type->text, types[i]) == 0)
            return types[i];
    return NULL;
}

const char *sb_bve_guid(sb_arena *arena, sb_digest digest) {
    const char *id = sb_digest_text(arena, digest);
    return sb_sprintf(arena, "%.8s-%.4s-%.4s-%.4s-%s", id, id + 8, id + 12, id + 16, id + 20);
}

static const char *version_text(sb_arena *arena, const sb_bve_package *package, sb_diags *diags) {
    sb_bve_version version = {{1}};
    const int32_t *n = version.numbers;
    bool is_exact = !package->version || sb_bve_version_parse(sb_str_of(package->version), &version);
    const char *text = sb_sprintf(arena, "%d.%d.%d.%d", n[0], n[1], n[2], n[3]);
    if (!is_exact)
        sb_warn(diags, SB_DIAG_BAD_VALUE, package->where,
                "OpenBVE gets the version '%s' as %s, and may put it in the wrong order; write one like 1.2.3, "
                "1.2-beta.3 or 2027-01-31",
                package->version, text);
    return text;
}

static sb_bytes write_xml(sb_arena *arena, const sb_bve_package *package, sb_diags *diags) {
    const char *const fields[][2] = {
        {"Name", package->name},
        {"Author", package->author},
        {"GUID", package->guid},
        {"PackageType", package->type},
        {"Description", package->description},
        {"PackageVersion", version_text(arena, package, diags)},
    };
    sb_writer out = {.arena = arena};
    sb_put_text(&out, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<openBVE>\n  <Package>\n");
    for (size_t i = 0; i < SB_COUNT(fields); i++)
        sb_print(&out, "    <%s>%s</%s>\n", fields[i][0], sb_markup_text(arena, fields[i][1]), fields[i][0]);
    sb_put_text(&out, "  </Package>\n</openBVE>\n");
    return out.bytes;
}

static bool is_for_this_package(sb_arena *arena, const sb_bve_package *package, sb_bytes xml) {
    const char *type = sb_bve_package_type(arena, xml);
    return !package->is_variant && (type ? strcmp(type, package->type) == 0 : !package->has_siblings);
}

// A parcel on a platform may well have a texture called package.png.
static void mark_descriptions(sb_arena *arena, sb_bve_members *members) {
    sb_map folders = {.arena = arena};
    sb_map_put(&folders, SB_STR(""), 1);
    SB_EACH (const sb_bve_member, member, *members)
        if (sb_bve_is_named(member->name, "Package.xml"))
            sb_map_put(&folders, sb_str_of(sb_path_folder(arena, member->name)), 1);
    SB_EACH (sb_bve_member, member, *members)
        member->is_description = sb_bve_describes_package(member->name) && !member->is_needed &&
                                 sb_map_get(&folders, sb_str_of(sb_path_folder(arena, member->name))) != SB_NONE;
}

// The author's file of this name that is nearest to `folder` from below, or NULL.
static sb_bve_member *find_description(sb_arena *arena, const sb_bve_package *package, sb_bve_members *members,
                                       const char *folder, const char *name) {
    sb_bve_member *found = NULL;
    SB_EACH (sb_bve_member, member, *members)
        if (member->is_description && sb_bve_is_named(member->name, name) && sb_path_below(folder, member->name) &&
            (!found || strlen(member->name) < strlen(found->name)) &&
            (!sb_has_extension(name, "xml") || is_for_this_package(arena, package, member->bytes)))
            found = member;
    if (found)
        found->installed = name;
    return found;
}

const char *sb_bve_package_make(sb_arena *arena, const sb_bve_package *package, sb_bve_members *members,
                                sb_diags *diags) {
    mark_descriptions(arena, members);
    const char *home = sb_bve_lay_out(arena, package, members);
    const sb_bve_member *own = find_description(arena, package, members, "", "Package.xml");
    const char *folder = own ? sb_path_folder(arena, own->name) : "";
    find_description(arena, package, members, folder, "Package.png");
    find_description(arena, package, members, folder, "Package.rtf");
    if (!own)
        SB_PUSH(arena, members,
                (sb_bve_member){
                    .name = "Package.xml", .bytes = write_xml(arena, package, diags), .installed = "Package.xml"});
    return home;
}
