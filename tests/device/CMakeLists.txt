add_library(fastnb_test_kernels STATIC)
fastnb_embed(fastnb_test_kernels test_kernels kernels.cl)

fastnb_add_device_test(device
    main.c allocation_failures.c buffers.c contexts.c graphs.c programs.c scratch.c streams.c
    LIBRARIES fastnb_test_kernels Threads::Threads)

fastnb_add_test(device_background background.c scratch.c LIBRARIES fastnb_device Threads::Threads)
target_compile_options(test_device_background PRIVATE -Wno-unused-parameter)
fastnb_add_test(device_cache cache.c scratch.c LIBRARIES fastnb_device)

if(TARGET fastnb_cuda_compiler)
    fastnb_add_test(device_nvrtc nvrtc.c LIBRARIES fastnb_cuda_compiler fastnb_test_kernels)

    add_library(fastnb_test_nvrtc_plugin MODULE nvrtc_plugin.c)
    target_link_libraries(fastnb_test_nvrtc_plugin PRIVATE fastnb_cuda_compiler ${CUDA_NVRTC_LIBRARY})
    target_link_options(fastnb_test_nvrtc_plugin PRIVATE LINKER:--no-as-needed)
    fastnb_add_test(device_nvrtc_foreign nvrtc_foreign.c LIBRARIES ${CMAKE_DL_LIBS})
    set_target_properties(test_device_nvrtc_foreign PROPERTIES ENABLE_EXPORTS TRUE)
    target_compile_definitions(test_device_nvrtc_foreign PRIVATE PLUGIN="$<TARGET_FILE:fastnb_test_nvrtc_plugin>")
    add_dependencies(test_device_nvrtc_foreign fastnb_test_nvrtc_plugin)
else()
    fastnb_skip_test(device_nvrtc "built without CUDA")
    fastnb_skip_test(device_nvrtc_foreign "built without CUDA")
endif()
