add_library(fastnb_all_pairs STATIC all_pairs.c tables.c tiling.c)
target_link_libraries(fastnb_all_pairs PUBLIC fastnb_model fastnb_runtime)
fastnb_embed_kernel_files(fastnb_all_pairs
    arguments.h born_integrals.cl born_radius.cl bounds.cl geometry.cl hand_over.cl layout.h pair_terms.cl
    shares.cl solvent.cl tile.cl)
