add_library(fastnb_bonded STATIC bonded.c)
target_link_libraries(fastnb_bonded PUBLIC fastnb_runtime)
fastnb_embed_kernel_files(fastnb_bonded arguments.h bonded.cl layout.h)
