cmake_minimum_required(VERSION 3.25)
project(fastnb VERSION 0.1.0 DESCRIPTION "A fast nonbonded engine for OpenMM" LANGUAGES C CXX)

option(FASTNB_WERROR "Treat compiler warnings as errors" OFF)
option(FASTNB_SANITIZE "Build under ASan and UBSan" OFF)
option(BUILD_TESTING "Build the tests and examples" ON)

find_package(Threads REQUIRED)

include(cmake/compiler.cmake)
include(cmake/embed.cmake)
include(cmake/python.cmake)
include(cmake/opencl.cmake)
include(cmake/cuda.cmake)
include(cmake/openmm.cmake)

function(add_folders)
    foreach(folder IN LISTS ARGN)
        add_subdirectory(${folder})
    endforeach()
endfunction()

if(BUILD_TESTING)
    enable_testing()
    add_folders(tests/support)
endif()

set(product
    plugin/base plugin/device plugin/model plugin/kernel plugin/atoms plugin/runtime plugin/pairs
    plugin/nonbonded plugin/custom plugin/bonded plugin/step plugin/openmm plugin/convert plugin/takeover
    plugin/replicas platforms/reference platforms/cpu)
if(FASTNB_HAVE_CUDA)
    list(APPEND product platforms/cuda)
endif()
if(FASTNB_HAVE_OPENCL)
    list(APPEND product platforms/opencl)
endif()
list(APPEND product serialization wrappers)
add_folders(${product})
include(cmake/install.cmake)

if(BUILD_TESTING)
    add_folders(tests/device tests/model tests/engine)
    add_folders(tests/openmm tests/project examples)
endif()
