add_library(fastnb_test_rig STATIC rig.c rig_alchemy.c)
target_link_libraries(fastnb_test_rig PUBLIC fastnb_custom fastnb_test_systems)

foreach(suite alchemy random list recovery force_fields domains)
    fastnb_add_device_test(engine_${suite} test_${suite}.c LIBRARIES fastnb_test_rig)
endforeach()
fastnb_add_device_test(engine_allocations test_allocations.c LIBRARIES fastnb_test_rig)
fastnb_add_device_test(engine_tunings test_tunings.c LIBRARIES fastnb_test_rig)

if(FASTNB_SANITIZE)
    return()
endif()

if(FASTNB_HAVE_CUDA)
    fastnb_add_test(engine_nvrtc test_nvrtc.c LIBRARIES fastnb_test_rig fastnb_cuda_compiler)
    target_compile_options(test_engine_nvrtc PRIVATE -Wno-unused-parameter)
else()
    fastnb_skip_test(engine_nvrtc "built without CUDA")
endif()

# PoCL can't compile the kernels for teams of 32 and 64 lanes in bounded time. Oclgrind interprets them, and
# looks for races. It can't follow inlined functions' restrict pointers.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND TARGET test_engine_tunings_opencl)
    add_test(NAME engine_lanes_oclgrind COMMAND ${OCLGRIND} --build-options -Dalways_inline=noinline --data-races
        $<TARGET_FILE:test_engine_tunings_opencl> lanes=32 lanes=64)
    set_tests_properties(engine_lanes_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "data race;Invalid ;divergence"
        ENVIRONMENT FASTNB_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
else()
    fastnb_skip_test(engine_lanes_oclgrind "no Oclgrind")
endif()
