# Tests include "support/check.h", and "support/test_context.h" if they need a device.
add_library(fastnb_test_support INTERFACE)
target_include_directories(fastnb_test_support INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fastnb_test_support INTERFACE fastnb_base)

set(FASTNB_TEST_CACHE_DIR ${PROJECT_BINARY_DIR}/kernel-cache CACHE PATH "Where the tests keep compiled kernels")

# Exit code 77 means skipped, unless FASTNB_TEST_REQUIRE names the platform. That may be empty.
function(fastnb_register_test name platform)
    if(platform)
        set(launcher ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run-on-platform ${platform})
    endif()
    add_test(NAME ${name} COMMAND ${launcher} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT FASTNB_CACHE_DIR=${FASTNB_TEST_CACHE_DIR})
endfunction()

# fastnb_add_test(<name> <source>... [PLATFORM <platform>] [LIBRARIES <library>...])
#
# Builds test_<name> and registers it as <name>.
function(fastnb_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" PLATFORM LIBRARIES)
    add_executable(test_${name} ${test_UNPARSED_ARGUMENTS})
    target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} fastnb_test_support)
    if(FASTNB_SANITIZE)
        target_sources(test_${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/leak_check.c)
    endif()
    fastnb_register_test(${name} "${test_PLATFORM}" $<TARGET_FILE:test_${name}>)
    if(test_PLATFORM STREQUAL opencl)
        set_property(TEST ${name} APPEND PROPERTY
            ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/leaks.supp)
    endif()
    # NVIDIA's driver maps memory in the gap. GCC's ASan now and then misreads where a loaded library's thread-local
    # storage lies, and its leak check then crashes.
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=protect_shadow_gap=0:intercept_tls_get_addr=0)
    # ASan wraps dlopen, so NVRTC's own search path no longer leads to its library of built-ins.
    if(FASTNB_SANITIZE AND FASTNB_HAVE_CUDA)
        cmake_path(GET CUDA_NVRTC_LIBRARY PARENT_PATH nvrtc_folder)
        set_property(TEST ${name} PROPERTY
            ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_append:${nvrtc_folder})
    endif()
endfunction()

# fastnb_skip_test(<name> <reason> [<platform>])
#
# Registers a test that could not be built, so that it is reported as skipped.
function(fastnb_skip_test name reason)
    fastnb_register_test(${name} "${ARGN}" sh -c "echo 'skipped: ${reason}' && exit 77")
endfunction()

# fastnb_add_device_test(<name> <source>... [LIBRARIES <library>...])
#
# One test for each backend, <name>_cuda and <name>_opencl, with TEST_BACKEND naming its DeviceBackend.
function(fastnb_add_device_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" LIBRARIES)
    foreach(backend cuda opencl)
        if(NOT TARGET fastnb_${backend}_backend OR (backend STREQUAL cuda AND NOT CUDA_DRIVER_LIBRARY))
            fastnb_skip_test(${name}_${backend} "built without the ${backend} headers or library" ${backend})
            continue()
        endif()
        fastnb_add_test(${name}_${backend} ${test_UNPARSED_ARGUMENTS}
            PLATFORM ${backend} LIBRARIES ${test_LIBRARIES} fastnb_${backend}_backend)
        target_compile_definitions(test_${name}_${backend} PRIVATE TEST_BACKEND=${backend}_backend)
    endforeach()
endfunction()

# fastnb_add_pytest(<name> <argument>...)
#
# Runs pytest on the staged package.
function(fastnb_add_pytest name)
    fastnb_register_test(${name} "" ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 3600
        ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
    if(FASTNB_SANITIZE)
        # Python is not instrumented, and frees little at its exit. ASan must find the C++ library at the start,
        # to see exceptions. pytest would swallow a report if it captured the process's own stderr.
        foreach(library libasan.so libstdc++.so)
            execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
                OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
            set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT_MODIFICATION LD_PRELOAD=path_list_append:${path})
        endforeach()
        set_property(TEST ${name} APPEND PROPERTY
            ENVIRONMENT ASAN_OPTIONS=protect_shadow_gap=0:detect_leaks=0 PYTEST_ADDOPTS=--capture=sys)
    endif()
endfunction()

# Parsing the same headers for each C++ file is about half of a build.
option(FASTNB_TEST_PRECOMPILE "Precompile the headers of OpenMM and of the C++ library" OFF)
function(fastnb_precompile_headers folder)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(sources ${target} SOURCES)
        list(FILTER sources INCLUDE REGEX "\\.cpp$")
        list(LENGTH sources count)
        if(count GREATER 3) # or it would cost more than it saves
            target_precompile_headers(${target} PRIVATE
                $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled.h>)
        endif()
    endforeach()
    get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
    foreach(child IN LISTS children)
        fastnb_precompile_headers(${child})
    endforeach()
endfunction()
if(FASTNB_TEST_PRECOMPILE)
    cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL fastnb_precompile_headers ${PROJECT_SOURCE_DIR})
endif()
