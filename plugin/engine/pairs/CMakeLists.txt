add_library(fastnb_pairs STATIC exclusions.c pair_list_storage.c pair_pass.c sizes.c)
target_link_libraries(fastnb_pairs PUBLIC fastnb_runtime)
fastnb_embed_kernel_files(fastnb_pairs
    arguments.h cells.cl cluster.cl domains.cl evaluators.cl forces.cl lanes.cl launches.cl layout.h masks.cl
    probe.cl search.cl surroundings.cl term.cl walk.cl)
