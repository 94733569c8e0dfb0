add_library(fastnb_step STATIC
    bundles.c move.c partial_sums.c scaling.c stepper.c term_scan.c total.c whole_step.c)
target_link_libraries(fastnb_step PUBLIC fastnb_bonded fastnb_runtime)
fastnb_embed_kernel_files(fastnb_step
    arguments.h bundle.cl constraints.cl forces.cl large_star.cl layout.h move.cl noise.cl scaling.cl
    standard_moves.cl totals.cl wide.cl)
