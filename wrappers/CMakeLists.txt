target_sources(fastnb PRIVATE c/alchemy.cpp c/fastnb.cpp c/force.cpp)
target_include_directories(fastnb PUBLIC c)

file(GLOB package_files CONFIGURE_DEPENDS python/fastnb/*.py python/fastnb/py.typed)
file(GLOB cli_files CONFIGURE_DEPENDS python/fastnb/_cli/*.py)
add_custom_target(fastnb_python_sources
    COMMAND ${CMAKE_COMMAND} -E make_directory ${FASTNB_PACKAGE_DIR}/_cli
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${package_files} ${FASTNB_PACKAGE_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${cli_files} ${FASTNB_PACKAGE_DIR}/_cli
    COMMENT "Staging the Python package"
    VERBATIM)
add_dependencies(fastnb_python fastnb_python_sources)

if(SKBUILD)
    install(FILES ${package_files} DESTINATION fastnb)
    install(FILES ${cli_files} DESTINATION fastnb/_cli)
else()
    install(FILES c/fastnb.h TYPE INCLUDE)
endif()
