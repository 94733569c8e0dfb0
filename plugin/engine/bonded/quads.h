// A table of quads on the device, and the launch of the bonded kernel on it.
#pragma once

#include "bonded/interactions.h"
#include "kernel/owned.h"
#include "runtime/module.h"

// A part is BONDED_BLOCK quads. The shares of force that its corners give to one atom lie together, in short
// runs. A zeroed table is not made yet.
typedef struct Quads {
    Owner owner;
    DeviceBuffer atoms, rows, links;
    DeviceBuffer runs;       // an atom; its first place, and above that the end of its places
    DeviceBuffer run_starts; // for each part, and the end
} Quads;

// Does nothing if the table is made. Waits for the device.
Status quads_make(Quads *quads, const Runtime *runtime, Interactions terms, Interactions pairs);
// No plan may use it any more.
void quads_release(Quads *quads);

static inline size_t quads_parts(const Quads *quads) {
    return quads->atoms.size / BONDED_BLOCK;
}

// What is not needed is empty.
typedef struct QuadJob {
    DeviceKernel *kernel;
    unsigned force_groups;
    DeviceBuffer terms, box_rows;
    DeviceBuffer sums, slots; // without sums, the forces go to OpenMM's; pairs need slots
    DeviceBuffer energies;    // to add to, with a row of `energy_columns` for each thread
    int energy_columns;
    const Argument *pair_arguments;
} QuadJob;

// After the source of the pairs, if `has_pairs`.
Status quads_compile(Owner *owner, ProgramText *text, bool has_pairs, DeviceProgram **program,
                     DeviceKernel **kernel);

// For the runtime's open evaluation.
Status quads_launch(const Quads *quads, const Runtime *runtime, const QuadJob *job, Chain *chain);

// The runtime's first module that has these methods, or NULL.
static inline Module *module_with(const Runtime *runtime, const ModuleMethods *methods) {
    Module *module = runtime->modules;
    while (module && module->methods != methods)
        module = module->next;
    return module;
}
