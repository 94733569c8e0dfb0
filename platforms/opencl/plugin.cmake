if(TARGET OpenMM::OpenCL)
    fastnb_add_plugin(opencl opencl_plugin.cpp fastnb_step_path fastnb_opencl_backend OpenMM::OpenCL)
    target_compile_definitions(fastnb_opencl_plugin PRIVATE CL_TARGET_OPENCL_VERSION=120)
endif()
