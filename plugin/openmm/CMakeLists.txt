# The libraries are built where the Python package expects them. An installed OpenMM has the same layout.
set(FASTNB_PACKAGE_DIR ${PROJECT_BINARY_DIR}/python/fastnb CACHE INTERNAL "")
set(FASTNB_LIBRARY_DIR ${FASTNB_PACKAGE_DIR}/openmm-${OPENMM_MINOR_VERSION} CACHE INTERNAL "")
if(SKBUILD)
    set(FASTNB_LIBRARY_DESTINATION fastnb/openmm-${OPENMM_MINOR_VERSION} CACHE INTERNAL "")
else()
    set(FASTNB_LIBRARY_DESTINATION lib CACHE INTERNAL "")
endif()

function(fastnb_export_only target symbols)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${symbols})
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# Reads OpenMM's private lists. The public library, the plugins and the canary tests each link it.
add_library(fastnb_private_lists STATIC
    compat/changed_range.cpp compat/nonbonded_lists.cpp compat/system_forces.cpp compat/tabulated_functions.cpp)
target_link_libraries(fastnb_private_lists PUBLIC OpenMM::OpenMM fastnb_base)

# The public library. serialization/ and wrappers/ add their sources.
add_library(fastnb SHARED
    analysis/describe.cpp analysis/explain.cpp analysis/force_methods.cpp analysis/inner_contexts.cpp
    analysis/pressure.cpp analysis/state_energies.cpp
    compat/version.cpp
    dispatch/context_record.cpp dispatch/derivative_names.cpp dispatch/reach.cpp
    dispatch/custom_dispatch.cpp dispatch/dispatch.cpp dispatch/force_impl.cpp dispatch/pair_forces.cpp
    dispatch/step_dispatch.cpp
    force/FastNonbondedForce.cpp force/absorbed_terms.cpp force/additions.cpp force/alchemy_methods.cpp
    force/later_edits.cpp)
target_include_directories(fastnb PUBLIC ${PROJECT_SOURCE_DIR}/plugin/base/public)
target_link_libraries(fastnb PUBLIC OpenMM::OpenMM PRIVATE fastnb_model fastnb_private_lists Threads::Threads)
# OpenMM's classes carry no visibility attribute, so a subclass can't be exported by one.
set_target_properties(fastnb PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${FASTNB_LIBRARY_DIR} INSTALL_RPATH $ORIGIN)
set_source_files_properties(compat/version.cpp PROPERTIES COMPILE_DEFINITIONS BUILT_FOR="${OPENMM_MINOR_VERSION}")
fastnb_export_only(fastnb library.map)
install(TARGETS fastnb LIBRARY DESTINATION ${FASTNB_LIBRARY_DESTINATION})
if(NOT SKBUILD)
    install(FILES force/FastNonbondedForce.h ../base/public/fastnb_status.h TYPE INCLUDE)
endif()

# What the plugin libraries share.
add_library(fastnb_force_model STATIC
    bridge/correction_update.cpp bridge/differences.cpp bridge/force_model.cpp bridge/spec_reader.cpp)
target_link_libraries(fastnb_force_model PUBLIC fastnb fastnb_model fastnb_private_lists)

add_subdirectory(custom)

add_library(fastnb_gpu_kernel STATIC
    gpu/device_link.cpp gpu/domain_keeper.cpp gpu/force_info.cpp gpu/gpu_device.cpp gpu/gpu_kernel.cpp
    gpu/gpu_runtime.cpp gpu/host_fft.cpp)
target_link_libraries(fastnb_gpu_kernel PUBLIC fastnb_force_model fastnb_custom)

add_subdirectory(step)

# fastnb_add_plugin(<platform> <source> <library>...)
#
# OpenMM loads a folder's shorter names first, so this one follows the platform library that it needs.
function(fastnb_add_plugin platform source)
    set(target fastnb_${platform}_plugin)
    add_library(${target} MODULE ${source})
    target_link_libraries(${target} PRIVATE fastnb_entry_points ${ARGN})
    set_target_properties(${target} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${FASTNB_LIBRARY_DIR}/plugins INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
    fastnb_export_only(${target} plugin.map)
    install(TARGETS ${target} LIBRARY DESTINATION ${FASTNB_LIBRARY_DESTINATION}/plugins)
    add_dependencies(fastnb_python ${target})
endfunction()

# The staged Python package, complete.
add_custom_target(fastnb_python ALL)
add_dependencies(fastnb_python fastnb)
