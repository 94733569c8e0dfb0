add_library(fastnb_atoms STATIC atoms.c patcher.c roster.c survey.c target.c tuning.c)
target_link_libraries(fastnb_atoms PUBLIC fastnb_device fastnb_model)
fastnb_embed(fastnb_atoms common_kernel_source layout.h prelude.cl frame.cl sums.cl phases.cl)
fastnb_embed(fastnb_atoms atoms_kernel_source transfer.cl import.cl sort.cl launches.cl)
