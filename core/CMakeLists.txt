bracket_library(bracket_api api)
add_library(Bracket::api ALIAS bracket_api)
target_include_directories(bracket_api PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/api")
target_link_libraries(bracket_api PUBLIC bracket_base torch)

bracket_library(bracket_core store model data encode plugin plan results run report)
target_compile_definitions(bracket_core PRIVATE BOOST_DLL_USE_STD_FS
    # As in the sensors: SSE2, AVX2 and AVX-512.
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR)")
target_link_libraries(bracket_core
    PUBLIC bracket_api bracket_sensors Threads::Threads
    PRIVATE Boost::headers CURL::libcurl DNNL::dnnl HighFive::HighFive ICU::i18n ICU::uc OpenMP::OpenMP_CXX
            OpenSSL::Crypto external::xxhash external::zip hwy::hwy nlohmann_json::nlohmann_json opencv_imgproc
            ${CMAKE_DL_LIBS})
bracket_code_version(bracket_core frames sensors core/data)
bracket_code_version(bracket_core encodings core/api core/model core/encode sensors/base sensors/io)
bracket_code_version(bracket_core harness sensors core/api core/store core/model core/data core/encode core/plugin
    core/plan core/run)

bracket_library(bracket_testing testing)
add_library(Bracket::testing ALIAS bracket_testing)
target_include_directories(bracket_testing PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/testing")
target_link_libraries(bracket_testing PUBLIC bracket_api PRIVATE bracket_core)

bracket_ship("${CMAKE_CURRENT_SOURCE_DIR}/data/imagenet-classes.tsv" imagenet-classes.tsv)
bracket_ship("${CMAKE_CURRENT_SOURCE_DIR}/report/page" page)
bracket_ship("${PROJECT_SOURCE_DIR}/scenarios" scenarios)
bracket_ship("${PROJECT_SOURCE_DIR}/results/published" published)
# The tiny model and its shapes serve `bracket plugins --test` and scenarios/shapes.toml.
foreach(folder IN ITEMS maple shapes tiny-clip)
    bracket_ship("${PROJECT_SOURCE_DIR}/tests/reference/${folder}" tests/reference/${folder})
endforeach()
