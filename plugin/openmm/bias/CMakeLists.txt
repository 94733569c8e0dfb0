# Reads restraints and collective variables, and generates their code.
add_library(fastnb_bias_models STATIC bias_model.cpp formula_writer.cpp variable.cpp)
target_link_libraries(fastnb_bias_models PUBLIC fastnb_bias fastnb_expression fastnb_private_lists)
