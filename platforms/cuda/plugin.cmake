if(TARGET OpenMM::CUDA)
    fastnb_add_plugin(cuda cuda_plugin.cpp fastnb_step_path fastnb_cuda_backend OpenMM::CUDA)
endif()
