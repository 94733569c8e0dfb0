# The general path for CustomNonbondedForce. This part needs no device.
add_library(fastnb_custom_model STATIC
    formula/algebra.cpp formula/arithmetic.cpp formula/derivative.cpp formula/formula.cpp formula/graph.cpp
    formula/pair_code.cpp formula/pair_term.cpp formula/read_table.cpp formula/routine.cpp formula/statements.cpp
    formula/tables.cpp formula/translation.cpp
    custom_model.cpp groups.cpp long_range.cpp tail_integral.cpp)
target_link_libraries(fastnb_custom_model PUBLIC fastnb_private_lists Threads::Threads)
target_include_directories(fastnb_custom_model PUBLIC ${PROJECT_SOURCE_DIR}/plugin/engine/base/public)

add_library(fastnb_general_path STATIC general_path.cpp running_force.cpp topology.cpp)
target_link_libraries(fastnb_general_path PUBLIC fastnb_custom_model fastnb_gpu_kernel)
