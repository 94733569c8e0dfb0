add_library(fastnb_nonbonded STATIC
    analysis.c nonbonded.c parameter_upload.c state_scan.c
    direct/direct.c direct/exceptions.c direct/potential.c
    displaced/displaced.c
    mesh/ewald.c mesh/mesh.c mesh/reciprocal.c mesh/solver.c mesh/transform_plan.c
    particles/particles.c
    perturbed/perturbed.c perturbed/perturbed_data.c)
target_link_libraries(fastnb_nonbonded PUBLIC fastnb_bonded fastnb_pairs fastnb_model)
fastnb_embed_kernel_files(fastnb_nonbonded
    direct/exception_arguments.h direct/exception_pairs.cl
    direct/arguments.h direct/evaluator.cl direct/exceptions.cl direct/lennard_jones.cl direct/potential.cl
    displaced/arguments.h displaced/displaced.cl
    mesh/arguments.h mesh/ewald.cl mesh/influence.cl mesh/layout.h mesh/library.cl mesh/mode.cl
    mesh/passes.cl mesh/probe_atoms.cl mesh/sources.cl mesh/stencil.cl mesh/tile.cl mesh/tiled.cl
    mesh/transform.cl mesh/untiled.cl
    particles/particles.cl
    perturbed/arguments.h perturbed/lambda_derivatives.cl perturbed/layout.h perturbed/perturbed.cl
    perturbed/soft_core.cl)
