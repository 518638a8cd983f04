# A shared library of every source file in these folders.
function(bracket_library name)
    list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    add_library(${name} SHARED ${sources})
    target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
endfunction()

# Makes a file or folder of the source tree available as shipped(name).
function(bracket_ship source name)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/bracket")
    file(CREATE_LINK "${source}" "${PROJECT_BINARY_DIR}/share/bracket/${name}" SYMBOLIC)
endfunction()

# Adds bracket::code_version::NAME to a target: the hash of the source files in these folders.
function(bracket_code_version target name)
    list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE patterns)
    list(TRANSFORM patterns APPEND "/*.[ch]pp")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    set(output "${CMAKE_CURRENT_BINARY_DIR}/code_version_${name}.cpp")
    set(script "${PROJECT_SOURCE_DIR}/cmake/code_version.cmake")
    add_custom_command(OUTPUT "${output}" DEPENDS ${sources} "${script}" VERBATIM
        COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DSOURCES=${sources}" "-DOUTPUT=${output}" -P "${script}")
    target_sources(${target} PRIVATE "${output}")
endfunction()
