# What find_package(Bracket) finds. The same files serve the build tree and an installation.
foreach(folder IN ITEMS core/api core/testing sensors/base)
    bracket_place("${PROJECT_SOURCE_DIR}/${folder}" include/bracket/${folder} FILES_MATCHING PATTERN "*.hpp")
endforeach()
bracket_place("${PROJECT_SOURCE_DIR}/cmake/add_plugin.cmake" lib/cmake/Bracket/add_plugin.cmake)

get_target_property(torch_cpu_library torch_cpu LOCATION)
get_target_property(c10_library c10 LOCATION)
set(torch_include_folders "${TORCH_INSTALL_PREFIX}/include" ${TORCH_INCLUDE_DIRS})
list(REMOVE_DUPLICATES torch_include_folders)

set(package "${PROJECT_BINARY_DIR}/lib/cmake/Bracket")
configure_file(cmake/BracketConfig.cmake.in "${package}/BracketConfig.cmake" @ONLY)
configure_file(cmake/toolchain.cmake.in "${package}/toolchain.cmake" @ONLY)
# new-plugin writes these two into a project, so that it builds as Bracket did.
file(CONFIGURE OUTPUT "${package}/tools.json" @ONLY
    CONTENT "{\"cmake\": \"@CMAKE_COMMAND@\", \"generator\": \"@CMAKE_GENERATOR@\"}\n")
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${package}/BracketConfigVersion.cmake" COMPATIBILITY SameMinorVersion)
install(FILES "${package}/BracketConfig.cmake" "${package}/BracketConfigVersion.cmake" "${package}/toolchain.cmake"
    "${package}/tools.json" DESTINATION lib/cmake/Bracket)
