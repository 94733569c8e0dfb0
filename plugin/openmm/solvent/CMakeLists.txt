# Reads implicit solvent from OpenMM's forces. It needs no device.
add_library(fastnb_solvent STATIC born_form.cpp born_model.cpp pattern.cpp)
target_link_libraries(fastnb_solvent PUBLIC fastnb_expression fastnb_model)
