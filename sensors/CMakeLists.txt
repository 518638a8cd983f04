# The part that plugins see too, which needs no OpenCV.
bracket_library(bracket_base base)
target_link_libraries(bracket_base PRIVATE Boost::headers external::xxhash)

bracket_library(bracket_sensors io scene optics pixel isp camera)
target_compile_definitions(bracket_sensors PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(bracket_sensors
    PUBLIC bracket_base opencv_core
    PRIVATE opencv_imgproc opencv_imgcodecs Boost::headers tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})

bracket_ship("${CMAKE_CURRENT_SOURCE_DIR}/profiles/cameras" cameras)
bracket_ship("${CMAKE_CURRENT_SOURCE_DIR}/profiles/rigs" rigs)
