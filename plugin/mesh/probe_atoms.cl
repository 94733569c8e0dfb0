// Sources and potentials at a few atoms.

FUNCTION Stencil stencil_of_probe(int probe, MeshSize size, GLOBAL const Frame *RESTRICT frame,
                                  GLOBAL const int *RESTRICT probes, GLOBAL const int *RESTRICT slots,
                                  GLOBAL const real4 *RESTRICT sorted) {
    return stencil_at(xyz(sorted[slots[probes[probe]]]), 0, size, frame);
}

// A group takes a probe, and a thread its points.
SIZED_KERNEL(BLOCK_SIZE, 1)
void spread_probes(MeshSize size, float scale, int first, GLOBAL const Frame *RESTRICT frame,
                   GLOBAL const int *RESTRICT probes, GLOBAL const int *RESTRICT slots,
                   GLOBAL const real4 *RESTRICT sorted, GLOBAL const real *RESTRICT values,
                   GLOBAL int64 *sources) {
    const Stencil stencil = stencil_of_probe(GROUP_ID, size, frame, probes, slots, sorted);
    spread_to_mesh(sources, size, stencil, values[first + GROUP_ID] * scale, LOCAL_ID, BLOCK_SIZE);
}

SIZED_KERNEL(BLOCK_SIZE, 1)
void read_potentials(MeshSize size, int first, GLOBAL const Frame *RESTRICT frame,
                     GLOBAL const uint *RESTRICT state, GLOBAL const int *RESTRICT probes,
                     GLOBAL const int *RESTRICT slots, GLOBAL const real4 *RESTRICT sorted,
                     GLOBAL const real *RESTRICT potential, GLOBAL real *RESTRICT values) {
    SHARED real rows[ORDER * ORDER];
    if (state[STATE_NOT_FINITE])
        return;
    const Stencil stencil = stencil_of_probe(GROUP_ID, size, frame, probes, slots, sorted);
    if (LOCAL_ID < ORDER * ORDER) {
        const Spline z = spline_at(stencil.offsets[2]);
        const int row = modulo(stencil.first[0] + LOCAL_ID / ORDER, size.x) * size.y +
                        modulo(stencil.first[1] + LOCAL_ID % ORDER, size.y);
        real sum = 0;
        UNROLL for (int k = 0; k < ORDER; k++) sum +=
            z.weights[k] * potential[row * size.z + modulo(stencil.first[2] + k, size.z)];
        rows[LOCAL_ID] = sum;
    }
    SYNC_GROUP();
    if (LOCAL_ID > 0)
        return;
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    real sum = 0;
    UNROLL for (int i = 0; i < ORDER * ORDER; i++) sum +=
        x.weights[i / ORDER] * y.weights[i % ORDER] * rows[i];
    values[first + GROUP_ID] = sum;
}
