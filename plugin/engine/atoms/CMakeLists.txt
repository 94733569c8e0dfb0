add_library(fastnb_atoms STATIC atom_order.c atoms.c grid_fit.c payload.c row_scatter.c)
target_link_libraries(fastnb_atoms PUBLIC fastnb_kernel)
fastnb_embed_kernel_files(fastnb_atoms
    arguments.h device_box.cl displacement.cl evaluation_end.cl import.cl launches.cl layout.h payload.cl
    sort.cl transfer.cl)
