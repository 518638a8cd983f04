# A shared library of every source file in these folders.
function(bracket_library name)
    list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    add_library(${name} SHARED ${sources})
    target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
    install(TARGETS ${name} LIBRARY DESTINATION lib)
endfunction()

# Puts a file or folder of the source tree at this place below the prefix: a link in the build tree, and a copy in an
# installation. Further arguments choose among a folder's files, as in install().
function(bracket_place source place)
    cmake_path(GET place PARENT_PATH parent)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${parent}")
    file(CREATE_LINK "${source}" "${PROJECT_BINARY_DIR}/${place}" SYMBOLIC)
    if(IS_DIRECTORY "${source}")
        install(DIRECTORY "${source}/" DESTINATION "${place}" ${ARGN})
    else()
        install(FILES "${source}" DESTINATION "${parent}")
    endif()
endfunction()

# Makes a file or folder available as shipped(name).
function(bracket_ship source name)
    bracket_place("${source}" "share/bracket/${name}")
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
