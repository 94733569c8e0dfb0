// Spreading and gathering for a System so small that its superclusters would leave most of the device idle.
// Several threads share an atom, and use the mesh itself.
#include "nonbonded/mesh/stencil.cl"

// Its source is zero if there is nothing to do.
FUNCTION Stencil stencil_if_any(Scene scene, int slot, int slot_count) {
    Stencil stencil = stencil_of(scene, min(slot, slot_count - 1));
    const bool is_sorted = slot < (int)scene.state[STATE_CLUSTERS] * CLUSTER_SIZE;
    stencil.source = is_sorted & !scene.state[STATE_NOT_FINITE] ? stencil.source : 0;
    return stencil;
}

// A thread takes a line of a stencil.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void spread_untiled(PARAMETERS(SPREAD_ARGUMENTS)) {
    AWAIT_INPUTS();
    const Scene scene = {NAMES(STENCIL_ARGUMENTS)};
    const Stencil stencil = stencil_if_any(scene, GLOBAL_ID / STENCIL_LINES, slot_count);
    if (stencil.source != 0)
        spread_line(size, stencil, GLOBAL_ID % STENCIL_LINES, scale, sources);
}

// A thread takes a plane of a stencil.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void gather_untiled(PARAMETERS(GATHER_ARGUMENTS)) {
    START_TRAILING_IF(trails);
    const Scene scene = {NAMES(STENCIL_ARGUMENTS)};
    const Stencil stencil = stencil_if_any(scene, GLOBAL_ID / ORDER, slot_count);
    READ_AHEAD_IF(trails);
    if (stencil.source != 0)
        gather_plane(scene, stencil, GLOBAL_ID % ORDER, potential, sums);
    END_TRAILING();
}
