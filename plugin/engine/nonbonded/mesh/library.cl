// What goes before and between a library's two transforms.
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/mode.cl"
#include "nonbonded/mesh/sources.cl"

// A thread takes one mesh point at a time, turns its sum into a real, and clears it.
SIZED_KERNEL(MESH_BLOCK, 1)
void take_sources(PARAMETERS(TAKE_SOURCES_ARGUMENTS)) {
    AWAIT_INPUTS();
    for (int i = GLOBAL_ID; i < points; i += GLOBAL_SIZE) {
        mesh[i] = (real)sources[i] * unit;
        sources[i] = 0;
    }
}

// A thread takes one mode at a time.
SIZED_KERNEL(MESH_BLOCK, 1)
void solve(PARAMETERS(SOLVE_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int depth = size.z / 2 + 1;
    mixed total = 0;
    for (int i = GLOBAL_ID; i < size.x * size.y * depth; i += GLOBAL_SIZE) {
        real energy = 0;
        spectrum[i] = solve_mode(spectrum[i], influence[i], i % depth, size.z, &energy);
        if (wants_energy)
            total += energy;
    }
    if (wants_energy)
        energies[GLOBAL_ID] += total;
}
