// A barostat's trial: moves each molecule with its centre, and saves and restores what that changes.
#include "step/arguments.h"
#include "step/mixed3.cl"

typedef struct Strain {
    mixed xx, yy, zz, xy, xz, yz;
} Strain;

#define BATCH 6 // atoms whose loads are in flight together

typedef struct Batch {
    int atom[BATCH];
    real charge[BATCH];
    mixed3 position[BATCH];
} Batch;

// Past the end, it repeats the first atom.
FUNCTION Batch load_batch(GLOBAL const int *RESTRICT atoms, int first, int stride, int end,
                          GLOBAL const real4 *positions, GLOBAL const float4 *corrections) {
    Batch batch;
    UNROLL for (int b = 0; b < BATCH; b++) {
        batch.atom[b] = atoms[first + b * stride < end ? first + b * stride : first];
        const real4 position = positions[batch.atom[b]];
        batch.charge[b] = position.w;
        batch.position[b] = corrected(position, corrections, batch.atom[b]);
    }
    return batch;
}

// The large molecules come first and have a block each. The others have a thread each.
//     x += strain * mean(x)
SIZED_KERNEL(TOTAL_BLOCK, 1)
void scale_molecules(PARAMETERS(SCALE_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED mixed3 scratch[TOTAL_BLOCK];
    const bool is_large = BLOCK_ID < large_count;
    const int molecule = is_large ? BLOCK_ID : GLOBAL_ID - large_count * (TOTAL_BLOCK - 1);
    const int begin = starts[min(molecule, count)], end = starts[min(molecule + 1, count)];
    const int first = begin + (is_large ? LOCAL_ID : 0), stride = is_large ? TOTAL_BLOCK : 1;
    mixed3 sum = make_mixed3(0, 0, 0);
    for (int i = first; i < end; i += BATCH * stride) {
        const Batch batch = load_batch(atoms, i, stride, end, positions, corrections);
        UNROLL for (int b = 0; b < BATCH; b++) {
            if (i + b * stride < end)
                sum = mixed3_plus(sum, batch.position[b]);
        }
    }
    const mixed3 total = block_total(scratch, TOTAL_BLOCK, sum);
    const mixed3 centre = mixed3_times(is_large ? total : sum, 1 / (mixed)max(end - begin, 1));
    const mixed3 shift = make_mixed3(mixed3_dot(centre, make_mixed3(strain.xx, strain.xy, strain.xz)),
                                     centre.y * strain.yy + centre.z * strain.yz, centre.z * strain.zz);
    for (int i = first; i < end; i += BATCH * stride) {
        const Batch batch = load_batch(atoms, i, stride, end, positions, corrections);
        UNROLL for (int b = 0; b < BATCH; b++) {
            if (i + b * stride < end)
                store_position(positions, corrections, batch.atom[b], mixed3_plus(batch.position[b], shift),
                               batch.charge[b]);
        }
    }
}

// A thread copies one atom's position and force.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void copy_state(PARAMETERS(COPY_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int atom = GLOBAL_ID;
    if (atom >= count)
        return;
    new_positions[atom] = positions[atom];
#if MIXED_PRECISION
    new_corrections[atom] = corrections[atom];
#endif
    for (int axis = 0; axis < 3; axis++)
        new_forces[atom + axis * count] = forces[atom + axis * count];
}
