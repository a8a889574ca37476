// both PACK.sbpk: uses the two libraries together, from C++. Every asset must play alike, whether the runtime loads it
// or the toolkit makes its model. Prints how many assets, draws and texels it has seen.
#include <simbake/runtime.h>
#include <simbake/simbake.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <vector>

static void require(bool condition, const char *what) {
    if (!condition) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(EXIT_FAILURE);
    }
}

// Where each visible mesh is after two seconds with every input at its greatest.
static std::vector<double> play(const sb_model *model) {
    std::vector<unsigned char> memory(sb_instance_size(model));
    sb_instance *instance = sb_instance_init(memory.data(), model, 1);
    for (uint32_t i = 0; const sb_input *input = sb_model_input(model, i); i++)
        sb_instance_set(instance, input->slot, input->max);
    for (int step = 0; step <= 128; step++)
        sb_instance_step(instance, step ? 1.0 / 64 : 0);
    std::vector<double> places;
    for (sb_draw draw = {}; sb_instance_next_draw(instance, &draw);) {
        const sb_affine &world = draw.pose->world;
        places.push_back(world.origin.x + world.origin.y + world.origin.z + world.x.x + world.y.z);
    }
    return places;
}

static size_t count_texels(const sb_model *model, sb_diags *diags) {
    size_t count = 0;
    for (uint32_t i = 0; const sb_image *image = sb_model_image(model, i); i++) {
        sb_texels *texels = sb_texels_decode(image, diags);
        require(texels != nullptr, "decoding");
        count += size_t{texels->width} * texels->height;
        sb_texels_free(texels);
    }
    return count;
}

int main(int argc, char **argv) {
    require(argc == 2 && std::strcmp(sb_version(), SB_VERSION) == 0, "the arguments and the version");
    std::ifstream file(argv[1], std::ios::binary);
    const std::vector<char> bytes{std::istreambuf_iterator<char>(file), {}};
    sb_diags *diags = sb_diags_new();
    sb_package *package = sb_package_open(bytes.data(), bytes.size(), argv[1], diags);
    require(package != nullptr, "opening");

    size_t draws = 0, texels = 0;
    for (uint32_t asset = 0; asset < sb_package_asset_count(package); asset++) {
        sb_options options = {};
        options.asset = sb_package_asset_name(package, asset);
        options.no_bake = true;
        sb_scene *scene = sb_import_file(argv[1], &options, diags);
        sb_model *made = scene ? sb_scene_model(scene, &options, diags) : nullptr;
        sb_model *loaded = sb_model_load(package, asset, diags);
        require(made && loaded && play(made) == play(loaded), options.asset);
        draws += play(made).size();
        texels += count_texels(loaded, diags);
        sb_model_free(loaded);
        sb_model_free(made);
        sb_scene_free(scene);
    }

    const uint32_t before = sb_diags_tally(diags, SB_ERROR);
    require(!sb_import_file("absent.csv", nullptr, diags) && sb_diags_tally(diags, SB_ERROR) == before + 1,
            "the toolkit adds to the runtime's list");
    std::printf("%u %zu %zu\n", sb_package_asset_count(package), draws, texels);
    sb_package_close(package);
    sb_diags_free(diags);
}
