target_sources(fastnb PRIVATE c/alchemy.cpp c/batch.cpp c/fastnb.cpp c/force.cpp)
target_include_directories(fastnb PUBLIC c)
set_source_files_properties(c/fastnb.cpp TARGET_DIRECTORY fastnb PROPERTIES
    COMPILE_DEFINITIONS RELEASE="${PROJECT_VERSION}")

file(GLOB package_files CONFIGURE_DEPENDS python/fastnb/*.py python/fastnb/py.typed)
file(GLOB cli_files CONFIGURE_DEPENDS python/fastnb/_cli/*.py)
file(GLOB startup_files CONFIGURE_DEPENDS python/fastnb/_cli/startup/*.py)
add_custom_target(fastnb_python_sources
    COMMAND ${CMAKE_COMMAND} -E make_directory ${FASTNB_PACKAGE_DIR}/_cli/startup
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${package_files} ${FASTNB_PACKAGE_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${cli_files} ${FASTNB_PACKAGE_DIR}/_cli
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${startup_files} ${FASTNB_PACKAGE_DIR}/_cli/startup
    COMMENT "Staging the Python package"
    VERBATIM)
add_dependencies(fastnb_python fastnb_python_sources)

if(SKBUILD)
    install(FILES ${package_files} DESTINATION fastnb)
    install(FILES ${cli_files} DESTINATION fastnb/_cli)
    install(FILES ${startup_files} DESTINATION fastnb/_cli/startup)
else()
    install(FILES c/fastnb.h TYPE INCLUDE)
endif()
