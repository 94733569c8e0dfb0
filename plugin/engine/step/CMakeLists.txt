add_library(fastnb_step STATIC
    chains.c constraint_groups.c convoy.c coupled.c fusion.c globals.c groups_apart.c loose_sites.c queue.c
    scaling.c site_table.c state_weights.c step.c stepper.c term_scan.c update.c updater.c)
target_link_libraries(fastnb_step PUBLIC fastnb_bonded fastnb_coupling)
fastnb_embed_kernel_files(fastnb_step
    arguments.h atom.cl constraints.cl exchange.cl forces.cl import.cl integrators.cl large_star.cl layout.h
    mixed3.cl momentum.cl newton.cl noise.cl scaling.cl sites.cl small_group.cl totals.cl update.cl)
fastnb_embed_kernel_files(fastnb_step
    coupled.cl coupled_solutions.cl coupled_solver.cl loose_sites.cl site_geometry.cl site_layout.h)
fastnb_embed_kernel_files(fastnb_step
    block_sums.cl carried.cl chains.cl globals.cl groups_apart.cl pairs.cl state_weights.cl thermostats.cl)
