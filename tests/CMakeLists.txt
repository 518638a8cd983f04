find_package(Catch2 3.5 REQUIRED)
find_package(httplib REQUIRED)

# Plugins that are wrong in one way each, outside the folder that Bracket searches.
bracket_add_plugin(faulty faulty/faulty.cpp)
bracket_add_plugin(backwards faulty/backwards.cpp)
add_library(unresolved MODULE faulty/unresolved.cpp)
add_library(old_abi MODULE faulty/unresolved.cpp)
target_compile_definitions(old_abi PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
foreach(plugin IN ITEMS faulty backwards unresolved old_abi)
    target_link_libraries(${plugin} PRIVATE Bracket::api)
    set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${plugin}")
endforeach()

# The examples and templates are built as a user builds them, by a test. Here they only get this build's warnings.
file(GLOB outside CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*/*.cpp" "${PROJECT_SOURCE_DIR}/tools/new_plugin/*.cpp")
add_library(outside_code OBJECT ${outside})
target_link_libraries(outside_code PRIVATE Bracket::testing)
target_compile_definitions(outside_code PRIVATE PLUGIN_FILE="")

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp sensors/*.cpp core/*.cpp plugins/*.cpp tools/*.cpp)
add_executable(bracket_tests ${sources})
target_link_libraries(bracket_tests PRIVATE bracket_core Bracket::testing Boost::headers Catch2::Catch2 OpenSSL::Crypto
    httplib::httplib nlohmann_json::nlohmann_json opencv_imgproc opencv_imgcodecs hwy::hwy OpenEXR::OpenEXR)
target_compile_options(bracket_tests PRIVATE -Og)  # They build in half the time, and their own speed is no matter.
set_source_files_properties(support/support.cpp PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";CMAKE_PROGRAM=\"${CMAKE_COMMAND}\"")
add_dependencies(bracket_tests bracket faulty backwards unresolved old_abi outside_code)

enable_testing()
include(Catch)
catch_discover_tests(bracket_tests PROPERTIES TIMEOUT 900)
