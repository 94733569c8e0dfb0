// The atoms that one thread moves, in its registers.
#include "kernel/sums.cl"
#include "step/arguments.h"
#include "step/wide.cl"

#define HAS_LARGE_STARS (BUNDLE_ATOMS > ROW_ATOMS)

typedef struct Move {
    MEMBERS(MOVE_ARGUMENTS)
} Move;

// A missing atom is like a massless one.
typedef struct Bundle {
    int atom[BUNDLE_ATOMS], site;
    int particle[BUNDLE_ATOMS]; // the user's index
    bool is_triangle;
    mixed4 squares, weights; // of the constraints' lengths, zero for none; and of the atoms in the site
    real charge[BUNDLE_ATOMS];
    mixed inverse_mass[BUNDLE_ATOMS];
    // An atom is at `start` + `shift`. Constraints act along the bonds as they are at `start`.
    Wide start[BUNDLE_ATOMS], shift[BUNDLE_ATOMS], velocity[BUNDLE_ATOMS], force[BUNDLE_ATOMS];
    uint4 noise_state;
#if HAS_LARGE_STARS
    bool is_large_star;
    mixed4 more_squares; // of the second row
#endif
} Bundle;

// Large stars are few, so that nearly all teams skip the atoms of the second row.
#if HAS_LARGE_STARS
#define FOR_ATOMS(bundle, k)                                                                                 \
    UNROLL for (int k = 0; k < BUNDLE_ATOMS; k++) if (k < ROW_ATOMS || (bundle)->is_large_star)
#else
#define FOR_ATOMS(bundle, k) UNROLL for (int k = 0; k < BUNDLE_ATOMS; k++)
#endif
#define FOR_MASSIVE_ATOMS(bundle, k) FOR_ATOMS(bundle, k) if ((bundle)->inverse_mass[k] != 0)

#define COMPONENT(row, k) ((k) == 0 ? (row).x : (k) == 1 ? (row).y : (k) == 2 ? (row).z : (row).w)

FUNCTION mixed weight_of(const Bundle *bundle, int k) {
    const mixed4 weights = bundle->weights;
    return k < ROW_ATOMS ? COMPONENT(weights, k) : 0;
}

FUNCTION void load_members(Move move, Bundle *bundle) {
    const int4 members = move.members[GLOBAL_ID];
    bundle->atom[0] = members.x;
    bundle->atom[1] = members.y;
    bundle->atom[2] = members.z;
    bundle->atom[3] = members.w;
    bundle->is_triangle = members.w == TRIANGLE;
    bundle->squares = move.squares[GLOBAL_ID];
#if HAS_LARGE_STARS
    const int4 more = move.members[GLOBAL_SIZE + GLOBAL_ID];
    UNROLL for (int k = ROW_ATOMS; k < BUNDLE_ATOMS; k++) bundle->atom[k] = COMPONENT(more, k - ROW_ATOMS);
    bundle->is_large_star = more.x != NO_ATOM;
    bundle->more_squares = move.squares[GLOBAL_SIZE + GLOBAL_ID];
#endif
#if HAS_SITES
    bundle->site = move.sites[GLOBAL_ID];
    bundle->weights = move.weights[GLOBAL_ID];
#endif
}

// A missing atom reads the first of all, so that no load waits behind a branch.
FUNCTION void load_atoms(Move move, Bundle *bundle) {
    FOR_ATOMS(bundle, k) {
        const int atom = max(bundle->atom[k], 0);
        const real4 position = move.positions[atom];
        const mixed4 velocity = move.velocities[atom];
        const bool is_there = bundle->atom[k] >= 0;
        bundle->particle[k] = move.particles[atom];
        bundle->charge[k] = position.w;
        bundle->start[k] = corrected(position, move.corrections, atom);
        bundle->velocity[k] = wide_of(velocity);
        bundle->inverse_mass[k] = is_there ? velocity.w : 0;
        bundle->shift[k] = bundle->force[k] = wide(0, 0, 0);
        if (!is_there)
            bundle->start[k] = bundle->velocity[k] = wide(0, 0, 0);
    }
}

FUNCTION void commit_shifts(Bundle *bundle) {
    FOR_ATOMS(bundle, k) {
        bundle->start[k] = wide_plus(bundle->start[k], bundle->shift[k]);
        bundle->shift[k] = wide(0, 0, 0);
    }
}

FUNCTION void store_positions(Move move, Bundle *bundle) {
    commit_shifts(bundle);
    FOR_MASSIVE_ATOMS(bundle, k) {
        store_position(move.positions, move.corrections, bundle->atom[k], bundle->start[k],
                       bundle->charge[k]);
    }
}

// From the positions at `start`.
FUNCTION void place_site(Move move, const Bundle *bundle) {
#if HAS_SITES
    if (bundle->site < 0)
        return;
    Wide position = wide(0, 0, 0);
    FOR_ATOMS(bundle, k) {
        position = wide_plus_times(position, bundle->start[k], weight_of(bundle, k));
    }
    store_position(move.positions, move.corrections, bundle->site, position, move.positions[bundle->site].w);
#endif
}

FUNCTION void store_velocities(Move move, const Bundle *bundle) {
    FOR_ATOMS(bundle, k) {
        if (bundle->atom[k] >= 0)
            move.velocities[bundle->atom[k]] = wide_with(bundle->velocity[k], bundle->inverse_mass[k]);
    }
}

// From massless particles too, as OpenMM does on a GPU.
FUNCTION void remove_drift(Move move, Bundle *bundle) {
    GLOBAL const int64 *sums = move.momentum;
    const Wide drift =
        wide_times(wide((mixed)(sums[0] + sums[3]), (mixed)(sums[1] + sums[4]), (mixed)(sums[2] + sums[5])),
                   1 / MOMENTUM_SCALE);
    FOR_ATOMS(bundle, k) {
        bundle->velocity[k] = wide_minus(bundle->velocity[k], drift);
    }
#if HAS_SITES
    if (bundle->site >= 0)
        move.velocities[bundle->site] =
            wide_with(wide_minus(wide_of(move.velocities[bundle->site]), drift), 0);
#endif
}

// A per-atom variable of a generated move. They lie in the user's order, which never changes.
FUNCTION GLOBAL mixed4 *variable_of(Move move, const Bundle *bundle, int k, int variable) {
    return move.variables + (int64)variable * move.atom_count + bundle->particle[k];
}
