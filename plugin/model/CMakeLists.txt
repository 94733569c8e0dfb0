add_library(fastnb_model STATIC
    box.c dispersion_correction.c exclusions.c extras.c mesh_error.c mesh_plan.c mesh_size.c model.c modifier.c
    offsets.c parameters.c perturbation.c pressure.c prolate.c prolate_choice.c scan.c slopes.c soft_core.c
    soft_correction.c spec_copy.c split.c split_fit.c stock_choice.c totals.c validate.c validate_alchemy.c
    validate_extras.c)
target_link_libraries(fastnb_model PUBLIC fastnb_base)
