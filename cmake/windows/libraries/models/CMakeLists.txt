# The helper's libraries, built for Windows from Debian's source packages, which lie unpacked in SOURCES. Their own
# builds take many times as long: these have only the formats that simbake offers, and compile a folder at a time.
cmake_minimum_required(VERSION 3.22)
project(model_libraries LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-fno-strict-aliasing -Wa,-mbig-obj)
include(../library.cmake)

# Compiles the target's C++ files of each folder as one, but for those that match `apart`.
function(unite target apart)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "[.](cc|cpp)$")
    list(FILTER sources EXCLUDE REGEX ${apart})
    foreach(source ${sources})
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# ---- Assimp

find_path(zlib_folder zlib.h REQUIRED)
library(minizip minizip SOURCES unzip.c ioapi.c HEADERS unzip.h ioapi.h)

set(formats 3DS Collada FBX glTF2 Obj Ply STL X)
list(TRANSFORM formats REPLACE ".+" "code/AssetLib/\\0/*.cpp" OUTPUT_VARIABLE format_sources)
file(GLOB top ${SOURCES}/assimp-[0-9]*)
file(READ ${top}/code/Common/ImporterRegistry.cpp importers)
file(READ ${top}/code/Common/Exporter.cpp exporters)
string(REGEX MATCHALL "ASSIMP_BUILD_NO_[A-Z0-9_]+_(IM|EX)PORTER" left_out "${importers}${exporters}")
list(FILTER left_out EXCLUDE REGEX "NO_((COLLADA|FBX|GLTF|GLTF2|OBJ|STL)_..|(3DS|PLY|X)_IM)PORTER")
list(APPEND left_out ASSIMP_BUILD_NO_GLTF1_IMPORTER ASSIMP_BUILD_NO_GLTF1_EXPORTER)

string(REGEX MATCH "assimp-([0-9]+)[.]([0-9]+)[.]([0-9]+)" version ${top})
set(ASSIMP_VERSION_MAJOR ${CMAKE_MATCH_1})
set(ASSIMP_VERSION_MINOR ${CMAKE_MATCH_2})
set(ASSIMP_VERSION_PATCH ${CMAKE_MATCH_3})
set(ASSIMP_PACKAGE_VERSION 0)
set(GIT_COMMIT_HASH 0)
configure_file(${top}/revision.h.in revision.h)
file(COPY /usr/include/assimp /usr/include/utf8cpp/ /usr/include/stb DESTINATION ${PROJECT_BINARY_DIR})

library(assimp assimp
        SOURCES code/CApi/*.cpp code/Common/*.cpp code/Material/*.cpp code/PostProcessing/*.cpp ${format_sources}
                code/AssetLib/glTF/glTFCommon.cpp
        EXCEPT "/(3DS|Ply|XFile)Exporter[.]cpp$"
        INCLUDES . code contrib/pugixml/src contrib/rapidjson/include
        DEFINES ${left_out} ASSIMP_BUILD_NO_OWN_ZLIB RAPIDJSON_HAS_STDSTRING=1 RAPIDJSON_NOMEMBERITERATORCLASS
        LIBS "-lminizip -L${zlib_folder}/../lib -lz -lstdc++")
unite(assimp "/(Assimp|DefaultIOSystem|DefaultIOStream|DefaultLogger|FBXConverter|FBXImporter|FBXParser|glTF2Exporter)[.]cpp$")
install(DIRECTORY /usr/include/assimp TYPE INCLUDE)
target_link_libraries(assimp PRIVATE minizip)
target_include_directories(minizip PUBLIC ${zlib_folder} ${SOURCES}/minizip-1.1)

# ---- Draco's decoder

file(STRINGS /usr/include/draco/draco_features.h features REGEX "define.*_SUPPORTED")
list(FILTER features EXCLUDE REGEX TRANSCODER) # which would need Eigen
list(JOIN features "\n" features)
file(CONFIGURE OUTPUT draco/draco_features.h CONTENT "${features}\n")
set(folders attributes compression compression/attributes compression/attributes/prediction_schemes
            compression/bit_coders compression/entropy compression/mesh compression/point_cloud
            compression/point_cloud/algorithms core mesh metadata point_cloud)
list(TRANSFORM folders REPLACE ".+" "src/draco/\\0/*.cc" OUTPUT_VARIABLE draco_sources)
library(draco draco SOURCES ${draco_sources} EXCEPT "(_test|test_utils|mesh_utils|encode|encoder[a-z_]*|encoding)[.]cc$" INCLUDES src)
unite(draco "^$")
install(DIRECTORY /usr/include/draco TYPE INCLUDE PATTERN draco_features.h EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/draco TYPE INCLUDE)
