add_library(fastnb_coupling STATIC graph.c partition.c piece.c regularity.c)
target_link_libraries(fastnb_coupling PUBLIC fastnb_base)
fastnb_embed_kernel_files(fastnb_coupling layout.h)
