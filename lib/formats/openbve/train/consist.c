#include "formats/openbve/train/consist.h"

#include "base/number.h"
#include "formats/openbve/common/numbers.h"
#include "formats/openbve/common/paths.h"

static void grow(sb_consist *consist, uint32_t count) {
    const sb_train_dat *dat = &consist->dat;
    sb_car car = {.interior_asset = SB_NONE,
                  .length_m = dat->length_m,
                  .width_m = dat->width_m,
                  .height_m = dat->height_m,
                  .front_axle_m = 0.4 * dat->length_m,
                  .rear_axle_m = -0.4 * dat->length_m,
                  .least_gap_m = 0.27,
                  .most_gap_m = 0.33};
    while (consist->cars.count < count)
        SB_PUSH(consist->importer->arena, &consist->cars, car);
}

sb_consist sb_consist_begin(sb_importer *importer, const char *folder) {
    sb_consist consist = {.importer = importer};
    sb_train_dat_read(importer, folder, &consist.dat);
    consist.driver_car = consist.dat.driver_car;
    grow(&consist, consist.dat.cars);
    return consist;
}

sb_car *sb_consist_car(sb_consist *consist, int64_t index, sb_location where) {
    uint32_t count = consist->dat.cars ? consist->dat.cars : SB_LIMIT_CARS;
    if (index < 0 || index >= count) {
        sb_warn(consist->importer->diags, SB_DIAG_BAD_INDEX, where,
                "there is no car %lld: %s allows cars 0 to %u; this is skipped", (long long)index,
                consist->dat.cars ? "train.dat" : "SB_LIMIT_CARS", count - 1);
        return NULL;
    }
    grow(consist, (uint32_t)index + 1);
    return &consist->cars.at[index];
}

void sb_consist_set_object(sb_consist *consist, sb_car_object *object, sb_str name, sb_location where) {
    const char *path = name.size ? sb_bve_find(consist->importer, where.file, name) : NULL;
    if (path) {
        object->path = path;
        object->where = where;
    } else if (name.size) {
        sb_warn(consist->importer->diags, sb_bve_path_is_invalid(name) ? SB_DIAG_BAD_PATH : SB_DIAG_MISSING_FILE, where,
                "cannot find '%.*s'; the train loads without it", SB_FMT(name));
    }
}

bool sb_consist_set_number(sb_consist *consist, double *number, sb_str text, sb_location where) {
    double given = 0;
    bool good = sb_bve_number(consist->importer->diags, where, text, &given) && fabs(given) < 1e6;
    if (good)
        *number = given;
    else
        sb_warn(consist->importer->diags, SB_DIAG_BAD_NUMBER, where, "'%.*s' is not a number of metres; it is ignored",
                SB_FMT(text));
    return good;
}

void sb_consist_set_size(sb_consist *consist, double *size_m, sb_str text, sb_location where) {
    double given = *size_m;
    sb_consist_set_number(consist, &given, text, where);
    if (given > 0)
        *size_m = given;
    else
        sb_warn(consist->importer->diags, SB_DIAG_BAD_VALUE, where, "a car's size must be above 0; %s is used",
                sb_number_text(*size_m).at);
}

void sb_consist_set_axles(sb_consist *consist, sb_car *car, double rear_m, double front_m, sb_location where) {
    if (rear_m >= front_m) {
        sb_warn(consist->importer->diags, SB_DIAG_BAD_VALUE, where,
                "the rear axle must be behind the front one; both are ignored");
        return;
    }
    car->rear_axle_m = rear_m;
    car->front_axle_m = front_m;
}

void sb_consist_set_gap(sb_consist *consist, sb_car *car, double least_m, double most_m, sb_location where) {
    if (least_m > most_m) {
        sb_warn(consist->importer->diags, SB_DIAG_BAD_VALUE, where,
                "a coupler's least distance is above its greatest; both are ignored");
        return;
    }
    car->least_gap_m = least_m;
    car->most_gap_m = most_m;
}
