# The general path for CustomNonbondedForce. This part needs no device.
add_library(fastnb_custom_model STATIC
    custom_model.cpp groups.cpp long_range.cpp pair_code.cpp pair_expression.cpp pair_term.cpp tail_integral.cpp)
target_link_libraries(fastnb_custom_model PUBLIC fastnb_expression fastnb_private_lists Threads::Threads)

add_library(fastnb_general_path STATIC general_path.cpp running_force.cpp topology.cpp)
target_link_libraries(fastnb_general_path PUBLIC fastnb_custom_model fastnb_gpu_kernel)
