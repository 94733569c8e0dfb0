add_library(fastnb_bias STATIC biases.c tasks.c)
target_link_libraries(fastnb_bias PUBLIC fastnb_bonded)
fastnb_embed_kernel_files(fastnb_bias arguments.h biases.cl layout.h measures.cl rotation.cl term.cl)
