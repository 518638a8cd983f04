# The commit is read again whenever the code is rebuilt or the checkout moves.
file(GLOB git_log "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
add_custom_command(OUTPUT version.cpp DEPENDS bracket_core ${git_log} VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DVERSION=${PROJECT_VERSION}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}"
            -P "${PROJECT_SOURCE_DIR}/cmake/version.cmake")

file(GLOB sources CONFIGURE_DEPENDS *.cpp bench/*.cpp)
add_executable(bracket ${sources} "${CMAKE_CURRENT_BINARY_DIR}/version.cpp")
target_link_libraries(bracket PRIVATE bracket_core Boost::program_options nlohmann_json::nlohmann_json opencv_imgproc
    opencv_imgcodecs)
add_dependencies(bracket bracket_plugins)
install(TARGETS bracket RUNTIME DESTINATION bin)

bracket_ship("${CMAKE_CURRENT_SOURCE_DIR}/new_plugin" new_plugin)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/examples" DESTINATION share/bracket PATTERN build EXCLUDE)
