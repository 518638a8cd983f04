# Each file is a plugin, built as a user's would be.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_custom_target(bracket_plugins)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    bracket_add_plugin(${name} "${source}")
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/bracket/plugins")
    add_dependencies(bracket_plugins ${name})
endforeach()
