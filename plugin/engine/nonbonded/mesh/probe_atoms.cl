// Sources and potentials at a few atoms.
#include "nonbonded/mesh/stencil.cl"

// A block takes a probe atom, and a thread one line of its stencil.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void spread_probes(PARAMETERS(SPREAD_PROBES_ARGUMENTS)) {
    AWAIT_INPUTS();
    const Scene scene = {NAMES(STENCIL_ARGUMENTS)};
    Stencil stencil = stencil_of(scene, slots[probes[BLOCK_ID]]);
    stencil.source = values[first + BLOCK_ID];
    if (LOCAL_ID < STENCIL_LINES)
        spread_line(size, stencil, LOCAL_ID, scale, sources);
}

// A block takes a probe atom, and a thread one row of its stencil along z. The first thread adds up the rows.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void read_potentials(PARAMETERS(READ_POTENTIALS_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED real rows[ORDER * ORDER];
    if (state[STATE_NOT_FINITE])
        return;
    const Scene scene = {NAMES(STENCIL_ARGUMENTS)};
    const Stencil stencil = stencil_of(scene, slots[probes[BLOCK_ID]]);
    if (LOCAL_ID < ORDER * ORDER) {
        const Spline z = spline_at(stencil.offsets[2]);
        const int row = modulo(stencil.first[0] + LOCAL_ID / ORDER, size.x) * size.y +
                        modulo(stencil.first[1] + LOCAL_ID % ORDER, size.y);
        real sum = 0;
        UNROLL for (int k = 0; k < ORDER; k++) {
            sum += z.weights[k] * potential[row * size.z + modulo(stencil.first[2] + k, size.z)];
        }
        rows[LOCAL_ID] = sum;
    }
    SYNC_BLOCK();
    if (LOCAL_ID > 0)
        return;
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    real sum = 0;
    UNROLL for (int i = 0; i < ORDER * ORDER; i++) {
        sum += x.weights[i / ORDER] * y.weights[i % ORDER] * rows[i];
    }
    values[first + BLOCK_ID] = sum;
}
