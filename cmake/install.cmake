# What a wheel and an installation for C programs need beyond the targets' own install rules.

# OpenMM may already have loaded a libfastnb.so from its plugin folder. Under a soname of its own, the wheel's
# copy is the one that the wheel's plugins bind to.
if(SKBUILD)
    set_target_properties(fastnb PROPERTIES NO_SONAME ON)
    target_link_options(fastnb PRIVATE LINKER:-soname,libfastnb-python.so)
    return()
endif()

# For find_package(fastnb) and pkg-config.
include(CMakePackageConfigHelpers)
set(staged ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/fastnb-config.cmake.in ${staged}/fastnb-config.cmake
    INSTALL_DESTINATION lib/cmake/fastnb NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# A project that asks for an earlier release still builds, since the C API only grows.
write_basic_package_version_file(${staged}/fastnb-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/fastnb.pc.in ${staged}/fastnb.pc @ONLY)

install(FILES ${staged}/fastnb-config.cmake ${staged}/fastnb-config-version.cmake DESTINATION lib/cmake/fastnb)
install(FILES ${staged}/fastnb.pc DESTINATION lib/pkgconfig)
