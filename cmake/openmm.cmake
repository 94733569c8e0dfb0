# Defines OpenMM::OpenMM, and OpenMM::CPU, OpenMM::OpenCL and OpenMM::CUDA where OpenMM has that platform.
# Sets OPENMM_MINOR_VERSION, like 8.6.

set(OPENMM_DIR "$ENV{OPENMM_DIR}" CACHE PATH "The folder with OpenMM's include/ and lib/; default: Python's OpenMM")
if(NOT OPENMM_DIR)
    ask_python(library_folder "import openmm.version as v; print(v.openmm_library_path)")
    cmake_path(GET library_folder PARENT_PATH OPENMM_DIR)
endif()
if(NOT EXISTS ${OPENMM_DIR}/include/OpenMM.h OR NOT EXISTS ${OPENMM_DIR}/lib/libOpenMM.so)
    message(FATAL_ERROR "OpenMM was not found in \"${OPENMM_DIR}\". Install OpenMM for ${Python_EXECUTABLE}, "
                        "or set OPENMM_DIR to the folder with its include/ and lib/.")
endif()

set(OPENMM_VERSION "" CACHE STRING "The version of that OpenMM, where this machine can't run it; default: ask it")
if(NOT OPENMM_VERSION)
    try_run(exit_code compiled SOURCES ${CMAKE_CURRENT_LIST_DIR}/print_openmm_version.c NO_CACHE
        LINK_LIBRARIES ${OPENMM_DIR}/lib/libOpenMM.so LINK_OPTIONS -Wl,--allow-shlib-undefined
        COMPILE_OUTPUT_VARIABLE log RUN_OUTPUT_VARIABLE OPENMM_VERSION)
    if(NOT compiled OR NOT exit_code EQUAL 0)
        message(FATAL_ERROR "The OpenMM in \"${OPENMM_DIR}\" does not run here. To build for it all the same, "
                            "set OPENMM_VERSION.\n${log}\n${OPENMM_VERSION}")
    endif()
endif()
string(REGEX MATCH "^[0-9]+\\.[0-9]+" OPENMM_MINOR_VERSION "${OPENMM_VERSION}")
file(STRINGS ${PROJECT_SOURCE_DIR}/release/openmm-versions.txt supported)
if(NOT OPENMM_MINOR_VERSION IN_LIST supported)
    list(JOIN supported ", " supported)
    message(FATAL_ERROR "fastnb supports OpenMM ${supported}, but \"${OPENMM_DIR}\" has version ${OPENMM_VERSION}.")
endif()
message(STATUS "OpenMM ${OPENMM_VERSION}: ${OPENMM_DIR}")

# So that the plugins land in OpenMM's plugin folder.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
    set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE ${OPENMM_DIR})
endif()

add_library(OpenMM::OpenMM SHARED IMPORTED)
set_target_properties(OpenMM::OpenMM PROPERTIES IMPORTED_LOCATION ${OPENMM_DIR}/lib/libOpenMM.so)
# The platforms' headers include each other by bare name.
target_include_directories(OpenMM::OpenMM INTERFACE ${OPENMM_DIR}/include ${OPENMM_DIR}/include/openmm/reference)

foreach(platform CPU OpenCL CUDA)
    set(library ${OPENMM_DIR}/lib/plugins/libOpenMM${platform}.so)
    if(NOT EXISTS ${library})
        message(STATUS "OpenMM has no ${platform} platform here: building without it")
        continue()
    endif()
    string(TOLOWER ${platform} folder)
    add_library(OpenMM::${platform} SHARED IMPORTED)
    set_target_properties(OpenMM::${platform} PROPERTIES IMPORTED_LOCATION ${library})
    target_include_directories(OpenMM::${platform} INTERFACE ${OPENMM_DIR}/include/openmm/${folder})
    target_link_libraries(OpenMM::${platform} INTERFACE OpenMM::OpenMM)
endforeach()

if(TARGET OpenMM::OpenCL AND FASTNB_HAVE_OPENCL)
    target_link_libraries(OpenMM::OpenCL INTERFACE OpenCL::OpenCL)
endif()
if(TARGET OpenMM::CUDA AND FASTNB_HAVE_CUDA)
    target_link_libraries(OpenMM::CUDA INTERFACE CUDA::driver CUDA::nvrtc)
endif()
