add_library(fastnb_opencl_backend STATIC
    opencl_backend.c opencl_context.c opencl_error.c opencl_program.c opencl_stream.c)
fastnb_embed(fastnb_opencl_backend opencl_dialect dialect.cl ../nvidia/dialect.cl)
target_compile_definitions(fastnb_opencl_backend PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(fastnb_opencl_backend PUBLIC ${PROJECT_SOURCE_DIR}/platforms)
target_link_libraries(fastnb_opencl_backend PUBLIC fastnb_device PRIVATE OpenCL::OpenCL)

if(TARGET OpenMM::OpenCL)
    include(plugin.cmake)
endif()
