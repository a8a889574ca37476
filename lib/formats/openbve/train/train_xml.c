// `train.xml`: cars and couplers from front to rear. Its physics and sounds are not read.
#include "formats/openbve/train/consist.h"

#include "base/number.h"
#include "formats/openbve/common/numbers.h"
#include "io/xml.h"

static const sb_xml *read_document(sb_consist *consist, const char *path, bool optional) {
    sb_importer *importer = consist->importer;
    sb_bytes bytes;
    if (!sb_files_read(importer->files, importer->arena, path, &bytes, importer->diags,
                       optional ? SB_WARNING : SB_ERROR, sb_in_file(path)))
        return NULL;
    return sb_xml_parse(importer->arena, path, bytes, (sb_xml_options){.warn_only = optional}, importer->diags);
}

static void read_object(sb_consist *consist, const sb_xml *element, sb_car_object *object) {
    if (element)
        sb_consist_set_object(consist, object, sb_str_of(element->text), element->where);
}

static void read_model(sb_consist *consist, const sb_xml *element, sb_car_object *object) {
    const sb_xml *reversed = sb_xml_child(element, "Reversed");
    object->reversed = reversed && sb_consist_is_true(sb_str_of(reversed->text));
    read_object(consist, sb_xml_child(element, "Object"), object);
}

static double number_or(sb_consist *consist, const sb_xml *parent, const char *name, double number) {
    const sb_xml *element = sb_xml_child(parent, name);
    if (element)
        sb_consist_set_number(consist, &number, sb_str_of(element->text), element->where);
    return number;
}

static void read_size(sb_consist *consist, const sb_xml *element, double *size_m) {
    if (element)
        sb_consist_set_size(consist, size_m, sb_str_of(element->text), element->where);
}

static void read_eye(sb_consist *consist, const sb_xml *element, sb_car *car) {
    if (!element)
        return;
    double numbers[3] = {0};
    sb_str rest = sb_str_of(element->text), cell;
    sb_bve_warn_of_split_numbers(consist->importer->diags, element->where, rest, SB_COUNT(numbers));
    for (size_t i = 0; i < SB_COUNT(numbers); i++) {
        sb_str_cut(&rest, ',', &cell);
        if (!sb_consist_set_number(consist, &numbers[i], cell, element->where))
            return;
    }
    car->has_eye = true;
    car->eye = (sb_vec3){0 - numbers[0], numbers[1], numbers[2]};
}

// The element itself, or the <Car> of the file that it names. NULL if that cannot be had.
static const sb_xml *description_of(sb_consist *consist, const sb_xml *element) {
    if (element->children.count || !*element->text)
        return element;
    sb_car_object file = {0};
    read_object(consist, element, &file);
    const sb_xml *root = file.path ? read_document(consist, file.path, true) : NULL;
    const sb_xml *car = sb_xml_is_nocase(root, "Car") ? root : sb_xml_child(root, "Car");
    if (root && !car)
        sb_warn(consist->importer->diags, SB_DIAG_MISSING_ARGUMENT, root->where,
                "there is no <Car> in this file; the car gets a stand-in");
    return car;
}

static void report_physics(sb_consist *consist, const sb_xml *element) {
    SB_EACH (const sb_xml, child, element->children)
        if (!consist->has_unread_xml &&
            sb_str_among_nocase(sb_str_of(child->name), "Power Brake Doors Sounds SoundTable Plugin", ' ')) {
            consist->has_unread_xml = true;
            sb_lose(consist->importer->diags, SB_DIAG_DROPPED, child->where, "train", "train.xml",
                    "the physics, sounds and plugin of train.xml are not read; train.dat and sound.cfg are used");
        }
}

static void read_car(sb_consist *consist, const sb_xml *element, sb_car *car) {
    if (!element)
        return;
    report_physics(consist, element);
    read_model(consist, element, &car->body);
    read_model(consist, sb_xml_child(element, "FrontBogie"), &car->bogies[0]);
    read_model(consist, sb_xml_child(element, "RearBogie"), &car->bogies[1]);
    read_object(consist, sb_xml_child(element, "InteriorView"), &car->interior);
    read_size(consist, sb_xml_child(element, "Length"), &car->length_m);
    read_size(consist, sb_xml_child(element, "Width"), &car->width_m);
    read_size(consist, sb_xml_child(element, "Height"), &car->height_m);
    read_eye(consist, sb_xml_child(element, "DriverPosition"), car);
    const sb_xml *seen = sb_xml_child(element, "VisibleFromInterior");
    car->seen_from_cab = seen && sb_consist_is_true(sb_str_of(seen->text));
    double front_m = number_or(consist, element, "FrontAxle", car->front_axle_m);
    double rear_m = number_or(consist, element, "RearAxle", car->rear_axle_m);
    sb_consist_set_axles(consist, car, rear_m, front_m, element->where);
}

static void read_coupler(sb_consist *consist, const sb_xml *element, sb_car *car) {
    read_object(consist, sb_xml_child(element, "Object"), &car->coupler);
    double least_m = number_or(consist, element, "Minimum", car->least_gap_m);
    double most_m = number_or(consist, element, "Maximum", fmax(car->most_gap_m, least_m));
    sb_consist_set_gap(consist, car, least_m, most_m, element->where);
}

static void read_driver_car(sb_consist *consist, const sb_xml *element) {
    int64_t index = -1;
    sb_integer_scan(sb_str_of(element->text), &index);
    if (index >= 0 && index < consist->cars.count)
        consist->driver_car = (uint32_t)index;
    else
        sb_warn(consist->importer->diags, SB_DIAG_BAD_INDEX, element->where, "there is no car '%.200s' to drive from",
                element->text);
}

bool sb_consist_read_xml(sb_consist *consist, const char *path, bool optional) {
    sb_diags *diags = consist->importer->diags;
    const sb_xml *root = read_document(consist, path, optional);
    const sb_xml *train = sb_xml_child(root, "Train");
    if (!sb_xml_child(train, "Car")) {
        if (root && optional)
            sb_warn(diags, SB_DIAG_NOT_AN_ASSET, root->where, "there is no <Train> with a <Car>; the file is skipped");
        else if (root)
            sb_import_refuse(consist->importer, SB_DIAG_NOT_AN_ASSET, root->where, "there is no <Train> with a <Car>");
        return false;
    }

    report_physics(consist, train);
    int64_t cars = 0;
    SB_EACH (const sb_xml, element, train->children) {
        sb_car *car = sb_xml_is_nocase(element, "Car") ? sb_consist_car(consist, cars++, element->where) : NULL;
        if (car)
            read_car(consist, description_of(consist, element), car);
        else if (sb_xml_is_nocase(element, "Coupler") && !cars)
            sb_warn(diags, SB_DIAG_MISPLACED, element->where, "a <Coupler> belongs after a <Car>; it is skipped");
        else if (sb_xml_is_nocase(element, "Coupler") && cars <= consist->cars.count)
            read_coupler(consist, element, &consist->cars.at[cars - 1]);
    }
    const sb_xml *driver_car = sb_xml_child(train, "DriverCar");
    if (driver_car)
        read_driver_car(consist, driver_car);
    return true;
}
