add_library(fastnb_model STATIC
    constant_terms.c exclusions.c model.c parameters.c pressure.c state_energies.c totals.c
    alchemy/lambda_derivatives.c alchemy/perturbation.c alchemy/soft_correction.c
    definition/additions.c definition/alchemy.c definition/offsets.c definition/spec_copy.c
    ewald/mesh_error.c ewald/mesh_plan.c ewald/mesh_size.c ewald/prolate.c ewald/prolate_choice.c
    ewald/split.c ewald/split_fit.c ewald/stock_choice.c ewald/window.c
    lennard_jones/dispersion_correction.c lennard_jones/modifier.c lennard_jones/soft_core.c
    validation/validate.c validation/validate_additions.c validation/validate_alchemy.c)
target_link_libraries(fastnb_model PUBLIC fastnb_base)
