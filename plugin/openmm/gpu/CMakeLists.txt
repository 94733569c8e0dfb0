add_library(fastnb_gpu_kernel STATIC
    device_link.cpp domain_balancer.cpp force_info.cpp gpu_device.cpp gpu_engine.cpp gpu_kernel.cpp
    gpu_runtime.cpp stock_fft.cpp)
target_link_libraries(fastnb_gpu_kernel PUBLIC fastnb_force_model fastnb_formula)
