# Apart from the backend, so that kernels can be compiled on a machine without a driver.
add_library(fastnb_cuda_compiler STATIC cuda_compiler.c nvrtc_functions.c)
# For RTLD_NEXT.
set_source_files_properties(nvrtc_functions.c PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
fastnb_embed(fastnb_cuda_compiler cuda_dialect dialect.cuh joint.cuh ../nvidia/dialect.cl)
target_include_directories(fastnb_cuda_compiler PUBLIC ${PROJECT_SOURCE_DIR}/platforms)
target_link_libraries(fastnb_cuda_compiler PUBLIC fastnb_device PRIVATE CUDA::nvrtc Threads::Threads ${CMAKE_DL_LIBS})

add_library(fastnb_cuda_backend STATIC cuda_backend.c early_edges.c)
target_link_libraries(fastnb_cuda_backend PUBLIC fastnb_cuda_compiler PRIVATE CUDA::driver Threads::Threads)

if(TARGET OpenMM::CUDA)
    include(plugin.cmake)
endif()
