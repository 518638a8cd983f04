# The part that plugins see too, which needs no OpenCV.
bracket_library(bracket_base base)
target_link_libraries(bracket_base PRIVATE Boost::headers external::xxhash)

bracket_library(bracket_sensors io scene optics pixel isp camera)
target_compile_definitions(bracket_sensors PRIVATE BOOST_DLL_USE_STD_FS
    # That leaves SSE2, AVX2 and AVX-512. The others would only lengthen the build.
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR)")
target_link_libraries(bracket_sensors
    PUBLIC bracket_base opencv_core
    PRIVATE opencv_imgproc opencv_imgcodecs Boost::headers tomlplusplus::tomlplusplus hwy::hwy OpenEXR::OpenEXR
            external::exiv2 external::jpeg external::raw_r external::tiff ${CMAKE_DL_LIBS})

bracket_ship("${CMAKE_CURRENT_SOURCE_DIR}/profiles/cameras" cameras)
bracket_ship("${CMAKE_CURRENT_SOURCE_DIR}/profiles/rigs" rigs)

# toml++ has assertions that a mistyped table header trips, though it goes on to report the mistake. It also asks whether
# a letter such as é is a space in a switch with no case for it. Each case that it has says no, as a test checks.
set_source_files_properties(io/setting.cpp PROPERTIES COMPILE_DEFINITIONS NDEBUG COMPILE_OPTIONS -fno-sanitize=unreachable)
