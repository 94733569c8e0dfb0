// Sources and potentials at a few atoms.
#include "nonbonded/mesh/stencil.cl"

FUNCTION Stencil stencil_of_probe(int probe, MeshSize size, GLOBAL const DeviceBox *RESTRICT box,
                                  GLOBAL const int *RESTRICT probes, GLOBAL const int *RESTRICT slots,
                                  GLOBAL const real4 *RESTRICT sorted) {
    return stencil_at(xyz(sorted[slots[probes[probe]]]), 0, size, box);
}

// A block takes a probe atom, and a thread one point of its stencil at a time.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void spread_probes(PARAMETERS(SPREAD_PROBES_ARGUMENTS)) {
    const Stencil stencil = stencil_of_probe(BLOCK_ID, size, box, probes, slots, sorted);
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    const real source = values[first + BLOCK_ID] * scale;
    NO_UNROLL for (int point = LOCAL_ID; point < ORDER * ORDER * ORDER; point += SUPERCLUSTER_SIZE) {
        const int i = point / (ORDER * ORDER), j = point / ORDER % ORDER, k = point % ORDER;
        const int row = modulo(stencil.first[0] + i, size.x) * size.y + modulo(stencil.first[1] + j, size.y);
        const real weight = x.weights[i] * y.weights[j] * z.weights[k];
        ATOMIC_ADD_64(sources + row * size.z + modulo(stencil.first[2] + k, size.z),
                      (int64)ROUND_TO_TILE(source * weight));
    }
}

// A block takes a probe atom, and a thread one row of its stencil along z. The first thread adds up the rows.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void read_potentials(PARAMETERS(READ_POTENTIALS_ARGUMENTS)) {
    SHARED real rows[ORDER * ORDER];
    if (state[STATE_NOT_FINITE])
        return;
    const Stencil stencil = stencil_of_probe(BLOCK_ID, size, box, probes, slots, sorted);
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
