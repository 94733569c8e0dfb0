// A barostat's trial: moves each molecule with its centre, and saves and restores what that changes.
#include "step/arguments.h"
#include "step/mixed3.cl"

typedef struct Strain {
    mixed xx, yy, zz, xy, xz, yz;
} Strain;

// The atoms that a thread has. A large molecule is cut into pieces, which come first and have a block each.
// Any other has a thread.
typedef struct Share {
    int first, stride, end;
} Share;

FUNCTION Share share_of(GLOBAL const int *starts, int piece_count, int count) {
    const bool is_piece = BLOCK_ID < piece_count;
    const int part = is_piece ? BLOCK_ID : GLOBAL_ID - piece_count * (TOTAL_BLOCK - 1);
    const Share share = {starts[min(part, count)] + (is_piece ? LOCAL_ID : 0), is_piece ? TOTAL_BLOCK : 1,
                         starts[min(part + 1, count)]};
    return share;
}

FUNCTION bool has_atom(Share share, int b) {
    return share.first + b * share.stride < share.end;
}

typedef struct Batch {
    int atom[SCALED_ATOMS];
    real charge[SCALED_ATOMS];
    mixed3 position[SCALED_ATOMS], sum;
} Batch;

// All its loads are in flight together.
FUNCTION Batch load_batch(GLOBAL const int *RESTRICT atoms, Share share, GLOBAL const real4 *positions,
                          GLOBAL const float4 *corrections) {
    Batch batch;
    batch.sum = make_mixed3(0, 0, 0);
    UNROLL for (int b = 0; b < SCALED_ATOMS; b++) {
        batch.atom[b] = atoms[has_atom(share, b) ? share.first + b * share.stride : share.end - 1];
        const real4 position = positions[batch.atom[b]];
        batch.charge[b] = position.w;
        batch.position[b] = corrected(position, corrections, batch.atom[b]);
        if (has_atom(share, b))
            batch.sum = mixed3_plus(batch.sum, batch.position[b]);
    }
    return batch;
}

SIZED_KERNEL(TOTAL_BLOCK, 1)
void sum_pieces(PARAMETERS(SCALE_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED mixed3 scratch[TOTAL_BLOCK];
    const Batch batch = load_batch(atoms, share_of(starts, piece_count, count), positions, corrections);
    const mixed3 total = block_total(scratch, TOTAL_BLOCK, batch.sum);
    if (LOCAL_ID == 0)
        piece_sums[BLOCK_ID] = mixed3_with(total, 0);
}

//     x += strain * mean(x)
SIZED_KERNEL(TOTAL_BLOCK, 1)
void scale_molecules(PARAMETERS(SCALE_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED mixed3 scratch[TOTAL_BLOCK];
    const bool is_piece = BLOCK_ID < piece_count;
    const Share share = share_of(starts, piece_count, count);
    const int2 whole = is_piece ? pieces[BLOCK_ID] : MAKE(int2, 0, 0);
    const Batch batch = load_batch(atoms, share, positions, corrections);
    mixed3 sum = make_mixed3(0, 0, 0);
    for (int piece = whole.x + LOCAL_ID; piece < whole.y; piece += TOTAL_BLOCK)
        sum = mixed3_plus(sum, mixed3_of(piece_sums[piece]));
    const mixed3 total = block_total(scratch, TOTAL_BLOCK, sum);
    const int size = is_piece ? starts[whole.y] - starts[whole.x] : share.end - share.first;
    const mixed3 centre = mixed3_times(is_piece ? total : batch.sum, 1 / (mixed)max(size, 1));
    const mixed3 shift = make_mixed3(mixed3_dot(centre, make_mixed3(strain.xx, strain.xy, strain.xz)),
                                     centre.y * strain.yy + centre.z * strain.yz, centre.z * strain.zz);
    UNROLL for (int b = 0; b < SCALED_ATOMS; b++) {
        if (has_atom(share, b))
            store_position(positions, corrections, batch.atom[b], mixed3_plus(batch.position[b], shift),
                           batch.charge[b]);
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
