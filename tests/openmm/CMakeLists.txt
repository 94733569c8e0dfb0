set(plugin_folders "${OPENMM_DIR}/lib/plugins:${FASTNB_LIBRARY_DIR}/plugins")

fastnb_add_test(c_api interfaces/test_c_api.c LIBRARIES fastnb)
target_compile_definitions(test_c_api PRIVATE PLUGIN_FOLDERS="${plugin_folders}")
add_dependencies(test_c_api fastnb_python)

fastnb_add_test(foreign_host interfaces/test_foreign_host.cpp LIBRARIES fastnb)
target_compile_definitions(test_foreign_host PRIVATE
    REFERENCE_PLUGIN="$<TARGET_FILE:fastnb_reference_plugin>" BUILT_FOR="${OPENMM_MINOR_VERSION}")
set_target_properties(test_foreign_host PROPERTIES CXX_VISIBILITY_PRESET default ENABLE_EXPORTS ON)
add_dependencies(test_foreign_host fastnb_reference_plugin)
set_property(TEST foreign_host APPEND PROPERTY
    ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/interfaces/foreign_host.supp:fast_unwind_on_malloc=0)

foreach(canary changed_range nonbonded_lists rebuild_force tabulated_functions)
    fastnb_add_test(compat_${canary} compat/test_${canary}.cpp LIBRARIES fastnb_private_lists)
endforeach()
fastnb_add_test(compat_contexts compat/test_contexts.cpp LIBRARIES fastnb)

add_subdirectory(custom)

# The program in the guide for C.
set(guide ${PROJECT_SOURCE_DIR}/docs/c.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide})
file(READ ${guide} text)
string(REGEX MATCH "```c\n([^`]*)```" block "${text}")
file(GENERATE OUTPUT guide.c CONTENT "${CMAKE_MATCH_1}")
fastnb_add_test(c_guide ${CMAKE_CURRENT_BINARY_DIR}/guide.c LIBRARIES fastnb)
set_property(TEST c_guide APPEND PROPERTY
    ENVIRONMENT OPENMM_PLUGIN_DIR=${plugin_folders} OPENMM_DEFAULT_PLATFORM=Reference)
set_tests_properties(c_guide PROPERTIES PASS_REGULAR_EXPRESSION "fastnb: -277.871 kJ/mol")

# fastnb_add_openmm_test(<target> <argument>...). pytest exits with 77 when the target has no device.
function(fastnb_add_openmm_test target)
    if(Python_FOUND)
        fastnb_add_pytest(openmm_${target} --target ${target} ${ARGN})
    else()
        string(REGEX REPLACE "-.*" "" platform ${target})
        fastnb_skip_test(openmm_${target} "no Python" ${platform})
    endif()
endfunction()

if(FASTNB_SANITIZE)
    foreach(target Reference CPU OpenCL-mixed CUDA-mixed)
        fastnb_add_openmm_test(${target} ${CMAKE_CURRENT_SOURCE_DIR} --subset sanitize)
    endforeach()
    set_tests_properties(openmm_Reference PROPERTIES COST 400)
    return()
endif()
foreach(target Reference CPU OpenCL-single OpenCL-mixed OpenCL-double CUDA-single CUDA-mixed CUDA-double)
    fastnb_add_openmm_test(${target} ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
# Rough seconds. CTest starts with the longest, which would otherwise end up running alone.
set_tests_properties(openmm_OpenCL-mixed PROPERTIES COST 1100)
set_tests_properties(openmm_Reference PROPERTIES COST 500)
set_tests_properties(openmm_OpenCL-single openmm_OpenCL-double PROPERTIES COST 200)
