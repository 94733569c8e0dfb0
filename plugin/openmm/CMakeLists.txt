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

add_subdirectory(compat)
add_subdirectory(expression)

# The public library. Its rooms, serialization/ and wrappers/ add their sources.
add_library(fastnb SHARED compat/version.cpp)
target_include_directories(fastnb PUBLIC ${PROJECT_SOURCE_DIR}/plugin/engine/base/public)
target_link_libraries(fastnb PUBLIC OpenMM::OpenMM PRIVATE fastnb_model fastnb_private_lists Threads::Threads)
# OpenMM's classes carry no visibility attribute, so a subclass can't be exported by one.
set_target_properties(fastnb PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${FASTNB_LIBRARY_DIR} INSTALL_RPATH $ORIGIN)
set_source_files_properties(compat/version.cpp PROPERTIES COMPILE_DEFINITIONS BUILT_FOR="${OPENMM_MINOR_VERSION}")
fastnb_export_only(fastnb library.map)
install(TARGETS fastnb LIBRARY DESTINATION ${FASTNB_LIBRARY_DESTINATION})
if(NOT SKBUILD)
    install(FILES force/FastNonbondedForce.h ../engine/base/public/fastnb_status.h TYPE INCLUDE)
endif()

add_folders(analysis dispatch force convert takeover replicas)
# What the plugin libraries share.
add_folders(bias bridge custom solvent gpu step)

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
