// A zip for OpenBVE's package manager. That unpacks a `Train` package into the Train folder and a `Route` package into
// the Railway folder, which all add-ons share, and keeps one list of installed files for each GUID.
#pragma once

#include "base/files.h"
#include "base/hash.h"

typedef struct sb_bve_member {
    const char *name; // from the source's root
    sb_bytes bytes;
    bool is_needed;        // some asset uses it, so its place among the others matters
    bool is_description;   // of a package, and so not installed; sb_bve_package_make() sets it
    const char *installed; // its name in the zip, or NULL if it is left out
} sb_bve_member;
typedef SB_ARRAY(sb_bve_member) sb_bve_members;

typedef struct sb_bve_package {
    const char *type; // "Route", "Train" or "Other"
    const char *name;
    const char *author, *description, *version; // each may be NULL
    const char *guid;
    const char *root;  // the source's, as a normal path; for an archive, without its extension
    bool has_siblings; // other packages are made of the same files, so a Package.xml of another type is theirs
    bool is_variant;   // one of those has the same type too, and takes the author's Package.xml
    sb_location where;
} sb_bve_package;

// Whether the file has the name of a package's description: Package.xml, or the picture or the text beside that.
bool sb_bve_describes_package(const char *path);
// The type in the text of a Package.xml: "Route", "Train", "Other", or NULL.
const char *sb_bve_package_type(sb_arena *arena, sb_bytes xml);
SB_NEVER_NULL const char *sb_bve_guid(sb_arena *arena, sb_digest digest);

// Gives each member its name in the zip, and adds a Package.xml unless the author has one. Returns a folder in the zip
// that no other add-on writes to.
SB_NEVER_NULL const char *sb_bve_package_make(sb_arena *arena, const sb_bve_package *package, sb_bve_members *members,
                                              sb_diags *diags);

// What one package would be made of.
typedef struct sb_bve_content {
    const char *type;
    sb_names folders;  // that hold it, and nothing of the other package
    bool is_described; // the author has a Package.xml for it
} sb_bve_content;
typedef SB_ARRAY(sb_bve_content) sb_bve_contents;

// At most two, for the routes and then the trains among `names`, which are the files below `root`.
sb_bve_contents sb_bve_find_contents(sb_arena *arena, sb_files *files, const char *root, const char *root_name,
                                     const sb_names *names);
