# The rest of a step on a GPU, beside the pair forces.
add_library(fastnb_step_path STATIC
    all_pairs_choice.cpp all_pairs_terms.cpp first_step.cpp
    andersen.cpp chain_states.cpp drude_langevin.cpp nose_hoover.cpp thermostat_pairs.cpp
    barostat.cpp bonded_scan.cpp bonded_terms.cpp checkpoint_kernel.cpp convoy.cpp displacements.cpp evaluations.cpp gpu_step_path.cpp
    integration.cpp integrators.cpp interpreter.cpp minimize_kernel.cpp
    ordered_kernels.cpp restraint_kernels.cpp restraints.cpp
    shared_box.cpp state_kernel.cpp step_device.cpp transfer.cpp
    group_results.cpp topology.cpp
    script/device_routines.cpp script/script.cpp script/update_writer.cpp script/vocabulary.cpp)
target_link_libraries(fastnb_step_path PUBLIC fastnb_general_path fastnb_solvent fastnb_all_pairs fastnb_bias_models fastnb_minimizer)
target_compile_definitions(fastnb_step_path PRIVATE
    OPENMM_HAS_MINIMIZE_KERNEL=$<VERSION_GREATER_EQUAL:${OPENMM_MINOR_VERSION},8.5>
    OPENMM_HAS_SHEARS=$<VERSION_GREATER_EQUAL:${OPENMM_MINOR_VERSION},8.6>)
