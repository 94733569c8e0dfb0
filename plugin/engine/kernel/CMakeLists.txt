add_library(fastnb_kernel STATIC arguments.c config.c joint_stages.c owned.c program.c stages.c tuning.c)
target_link_libraries(fastnb_kernel PUBLIC fastnb_device)
fastnb_embed_kernel_files(fastnb_kernel arguments.cl expression.cl layout.h phases.cl prelude.cl relay.cl sums.cl)
