add_library(fastnb_formula STATIC custom_pairs.c formula.c list_evaluator.c member_walk.c tile_walk.c)
target_link_libraries(fastnb_formula PUBLIC fastnb_all_pairs fastnb_nonbonded)
fastnb_embed_kernel_files(fastnb_formula arguments.h carry.cl evaluator.cl layout.h member_walk.cl particle.cl term.cl tile_walk.cl)
