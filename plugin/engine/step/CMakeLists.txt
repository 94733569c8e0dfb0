add_library(fastnb_step STATIC
    constraint_groups.c update.c partial_sums.c scaling.c stepper.c term_scan.c total.c whole_step.c)
target_link_libraries(fastnb_step PUBLIC fastnb_bonded fastnb_runtime)
fastnb_embed_kernel_files(fastnb_step
    arguments.h constraint_group.cl constraints.cl forces.cl large_star.cl layout.h update.cl noise.cl scaling.cl
    integrators.cl totals.cl mixed3.cl)
