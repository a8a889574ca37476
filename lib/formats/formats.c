// Every format.
#include "formats/format.h"

#include "formats/package/package_format.h"

const sb_format *const sb_formats[] = {
    &sb_format_package,
    NULL,
};
