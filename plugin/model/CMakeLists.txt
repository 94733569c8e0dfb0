add_library(fastnb_model STATIC
    additions.c box.c dispersion_correction.c exclusions.c model.c modifier.c offsets.c parameters.c pressure.c
    spec_copy.c totals.c validate.c validate_additions.c
    alchemy/lambda_derivatives.c alchemy/perturbation.c alchemy/soft_core.c alchemy/soft_correction.c
    alchemy/state_energies.c alchemy/validate_alchemy.c
    ewald/mesh_error.c ewald/mesh_plan.c ewald/mesh_size.c ewald/prolate.c ewald/prolate_choice.c ewald/split.c
    ewald/split_fit.c ewald/stock_choice.c)
target_link_libraries(fastnb_model PUBLIC fastnb_base)
