add_library(fastnb_test_rig STATIC rig.c rig_alchemy.c rig_all_pairs.c rig_step.c)
target_link_libraries(fastnb_test_rig PUBLIC fastnb_all_pairs fastnb_bias fastnb_formula fastnb_minimizer
    fastnb_test_systems)

foreach(suite alchemy all_pairs random list recovery force_fields domains step)
    fastnb_add_device_test(engine_${suite} test_${suite}.c LIBRARIES fastnb_test_rig)
endforeach()
fastnb_add_device_test(engine_chains test_chains.c LIBRARIES fastnb_test_rig)
fastnb_add_device_test(engine_constraints test_constraints.c LIBRARIES fastnb_test_rig)
fastnb_add_device_test(engine_allocations test_allocations.c LIBRARIES fastnb_test_rig)
fastnb_add_device_test(engine_transform test_transform.c LIBRARIES fastnb_test_rig)
fastnb_add_device_test(engine_tunings test_tunings.c LIBRARIES fastnb_test_rig)

fastnb_add_test(engine_constraint_groups test_constraint_groups.c LIBRARIES fastnb_test_rig)
fastnb_add_test(engine_partition test_partition.c LIBRARIES fastnb_coupling)

if(FASTNB_SANITIZE)
    return()
endif()

add_library(fastnb_test_mock STATIC mock_device.c hot_kernels.c mock_simulation.c)
target_include_directories(fastnb_test_mock PUBLIC ${PROJECT_SOURCE_DIR}/platforms)
target_link_libraries(fastnb_test_mock PUBLIC fastnb_test_rig fastnb_test_support)
target_compile_options(fastnb_test_mock PUBLIC -Wno-unused-parameter)

fastnb_add_test(engine_queue test_queue.c LIBRARIES fastnb_test_mock)

foreach(suite convoy nvrtc spills_nvidia)
    if(FASTNB_HAVE_CUDA)
        fastnb_add_test(engine_${suite} test_${suite}.c LIBRARIES fastnb_test_mock fastnb_cuda_compiler)
    else()
        fastnb_skip_test(engine_${suite} "built without CUDA")
    endif()
endforeach()

# The device libraries are LLVM's bitcode, so they need the clang that made them.
find_program(ROCM_CLANG NAMES clang-15 clang)
find_path(ROCM_DEVICE_LIBRARIES opencl.bc PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode)
if(TARGET fastnb_opencl_backend)
    add_executable(test_engine_spills_amd test_spills_amd.c)
    target_link_libraries(test_engine_spills_amd PRIVATE fastnb_test_mock fastnb_opencl_backend)
endif()
if(TARGET test_engine_spills_amd AND ROCM_CLANG AND ROCM_DEVICE_LIBRARIES)
    fastnb_register_test(engine_spills_amd ""
        $<TARGET_FILE:test_engine_spills_amd> ${ROCM_CLANG} ${ROCM_DEVICE_LIBRARIES})
else()
    fastnb_skip_test(engine_spills_amd "no clang with ROCm device libraries")
endif()

# PoCL can't compile the kernels for warps of 32 and 64 lanes in bounded time. Oclgrind interprets them, and
# looks for races. It can't follow inlined functions' restrict pointers.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND TARGET test_engine_tunings_opencl)
    add_test(NAME engine_lanes_oclgrind COMMAND ${OCLGRIND} --build-options -Dalways_inline=noinline --data-races
        $<TARGET_FILE:test_engine_tunings_opencl> lanes=32,merges_search=1 lanes=64,small_atoms=1000)
    add_test(NAME engine_constraints_oclgrind COMMAND ${OCLGRIND} --build-options -Dalways_inline=noinline
        --data-races $<TARGET_FILE:test_engine_constraints_opencl>)
    add_test(NAME engine_all_pairs_oclgrind COMMAND ${OCLGRIND} --build-options -Dalways_inline=noinline
        --data-races $<TARGET_FILE:test_engine_all_pairs_opencl> short)
    add_test(NAME engine_chains_oclgrind COMMAND ${OCLGRIND} --build-options -Dalways_inline=noinline
        --data-races $<TARGET_FILE:test_engine_chains_opencl> steps)
    set_tests_properties(engine_lanes_oclgrind engine_all_pairs_oclgrind engine_chains_oclgrind
        engine_constraints_oclgrind PROPERTIES
        FAIL_REGULAR_EXPRESSION "data race;Invalid ;divergence" ENVIRONMENT FASTNB_CACHE_DIR=${FASTNB_TEST_CACHE_DIR})
    set_tests_properties(engine_lanes_oclgrind PROPERTIES COST 120)
else()
    fastnb_skip_test(engine_lanes_oclgrind "no Oclgrind")
    fastnb_skip_test(engine_all_pairs_oclgrind "no Oclgrind")
    fastnb_skip_test(engine_constraints_oclgrind "no Oclgrind")
    fastnb_skip_test(engine_chains_oclgrind "no Oclgrind")
endif()
