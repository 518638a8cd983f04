cmake_minimum_required(VERSION 3.25)
project(Bracket VERSION 0.1.0 LANGUAGES C CXX)

option(BRACKET_TESTS "Add the target bracket_tests, which needs Catch2 and cpp-httplib" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initialisers leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)

# The build tree has the layout of an installation, so the libraries find plugins and data in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

include(cmake/dependencies.cmake)
include(cmake/helpers.cmake)
include(cmake/add_plugin.cmake)

add_subdirectory(sensors)
add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(tools)
include(cmake/package.cmake)
if(BRACKET_TESTS)
    add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
