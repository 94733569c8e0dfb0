set(plugin_folders "${OPENMM_DIR}/lib/plugins:${FASTNB_LIBRARY_DIR}/plugins")

fastnb_add_test(c_api interfaces/test_c_api.c LIBRARIES fastnb)
target_compile_definitions(test_c_api PRIVATE PLUGIN_FOLDERS="${plugin_folders}")
add_dependencies(test_c_api fastnb_python)

fastnb_add_test(foreign_host interfaces/test_foreign_host.cpp LIBRARIES fastnb)
target_compile_definitions(test_foreign_host PRIVATE
    REFERENCE_PLUGIN="$<TARGET_FILE:fastnb_reference_plugin>" BUILT_FOR="${OPENMM_MINOR_VERSION}")
set_target_properties(test_foreign_host PROPERTIES CXX_VISIBILITY_PRESET default ENABLE_EXPORTS ON)
add_dependencies(test_foreign_host fastnb_reference_plugin)

set(failed_context LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/interfaces/failed_context.supp)
set_property(TEST c_api APPEND PROPERTY ENVIRONMENT ${failed_context})
set_property(TEST foreign_host APPEND PROPERTY ENVIRONMENT ${failed_context}:fast_unwind_on_malloc=0)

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

# fastnb_add_openmm_test(<name> <target> <seconds> <argument>...)
#
# CTest starts with the most seconds, so that no long test ends up running alone. pytest exits with 77 when the
# target has no device.
function(fastnb_add_openmm_test name target seconds)
    if(Python_FOUND)
        fastnb_add_pytest(openmm_${name} --target ${target} ${ARGN})
        set_tests_properties(openmm_${name} PROPERTIES COST ${seconds})
    else()
        string(REGEX REPLACE "-.*" "" platform ${target})
        fastnb_skip_test(openmm_${name} "no Python" ${platform})
    endif()
endfunction()

set(all ${CMAKE_CURRENT_SOURCE_DIR})
if(FASTNB_SANITIZE)
    fastnb_add_openmm_test(Reference Reference 150 ${all} --subset sanitize)
    fastnb_add_openmm_test(CPU CPU 30 ${all} --subset sanitize)
    fastnb_add_openmm_test(OpenCL-mixed_step OpenCL-mixed 250 ${all}/step --subset sanitize)
    fastnb_add_openmm_test(OpenCL-mixed_rest OpenCL-mixed 200 ${all} --ignore ${all}/step --subset sanitize)
    fastnb_add_openmm_test(CUDA-mixed CUDA-mixed 200 ${all} --subset sanitize)
    return()
endif()
fastnb_add_openmm_test(Reference Reference 200 ${all})
fastnb_add_openmm_test(CPU CPU 30 ${all})
# On PoCL this target takes longer than all other tests together, so it comes in parts.
fastnb_add_openmm_test(OpenCL-mixed_step OpenCL-mixed 400 ${all}/step)
fastnb_add_openmm_test(OpenCL-mixed_context OpenCL-mixed 300 ${all}/context)
fastnb_add_openmm_test(OpenCL-mixed_rest OpenCL-mixed 700 ${all} --ignore ${all}/step --ignore ${all}/context)
foreach(target OpenCL-single OpenCL-double CUDA-single CUDA-mixed CUDA-double)
    fastnb_add_openmm_test(${target} ${target} 200 ${all})
endforeach()
