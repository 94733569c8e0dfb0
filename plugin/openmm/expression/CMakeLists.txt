# The graph that all generated code comes from. It needs no device.
add_library(fastnb_expression STATIC
    algebra.cpp arithmetic.cpp derivative.cpp float_decisions.cpp graph.cpp host_statements.cpp read_table.cpp routine.cpp
    statements.cpp sweep.cpp tables.cpp translation.cpp)
target_link_libraries(fastnb_expression PUBLIC OpenMM::OpenMM fastnb_base)
target_include_directories(fastnb_expression PUBLIC ${PROJECT_SOURCE_DIR}/plugin/engine/base/public)
