add_library(fastnb_bonded STATIC bonded.c box_rows.c listed_pairs.c lookup.c packing.c quads.c)
target_link_libraries(fastnb_bonded PUBLIC fastnb_runtime)
fastnb_embed_kernel_files(fastnb_bonded arguments.h bonded.cl box_rows.cl geometry.cl layout.h outputs.cl terms.cl)
