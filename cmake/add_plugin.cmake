# bracket_add_plugin(TARGET SOURCE...) builds TARGET.so, which Bracket loads from any of its plugin folders.
function(bracket_add_plugin target)
    add_library(${target} MODULE ${ARGN})
    target_link_libraries(${target} PRIVATE Bracket::api)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
    set_target_properties(${target} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# bracket_add_plugin_test(PLUGIN SOURCE...) adds the target `check`, which builds and runs a test of the plugin.
# The test finds the plugin's library in the macro PLUGIN_FILE.
function(bracket_add_plugin_test plugin)
    add_executable(${plugin}_test EXCLUDE_FROM_ALL ${ARGN})
    target_link_libraries(${plugin}_test PRIVATE Bracket::testing)
    target_compile_definitions(${plugin}_test PRIVATE "PLUGIN_FILE=\"$<TARGET_FILE:${plugin}>\"")
    add_custom_target(check_${plugin} COMMAND ${plugin}_test DEPENDS ${plugin} USES_TERMINAL)
    if(NOT TARGET check)
        add_custom_target(check)
    endif()
    add_dependencies(check check_${plugin})
endfunction()
