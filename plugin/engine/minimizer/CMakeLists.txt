add_library(fastnb_minimizer STATIC minimizer.c)
target_link_libraries(fastnb_minimizer PUBLIC fastnb_step)
fastnb_embed_kernel_files(fastnb_minimizer arguments.h decision.cl layout.h vectors.cl)
