// See displaced.h.
#include "atoms/payload.cl"
#include "kernel/sums.cl"
#include "nonbonded/direct/potential.cl"
#include "nonbonded/displaced/arguments.h"
#include "pairs/surroundings.cl"

// A thread copies one slot, without the parameters of a displaced atom. That keeps its mark, so that a list
// serves with either copy. It moves by less than the list's margin, since zero times infinity is not zero.
SIZED_KERNEL(WALK_BLOCK, 8)
void hollow_out(PARAMETERS(HOLLOW_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int slot = GLOBAL_ID;
    if (slot >= slot_count)
        return;
    real4 place = sorted[slot];
    real2 lj = carried[slot];
    const bool is_used = !state[STATE_NOT_FINITE] && slot < (int)state[STATE_CLUSTERS] * CLUSTER_SIZE;
    const int atom = is_used ? slot_atoms[slot] : -1, rank = atom >= 0 ? ranks[atom] : -1;
    if (rank >= 0) {
        place.x += REAL(1e-5) + REAL(6e-7) * (real)(rank % 64);
        place.w = 0;
        lj.x = MIXING == TABLE_MIXING ? TYPE_COUNT - 1 : 0;
        lj.y = BITS_FLOAT(is_marked(lj.y) ? 0x80000000u : 0u);
    }
    hollow_sorted[slot] = place;
    hollow_carried[slot] = lj;
}

// The columns of the grid's cells around a displaced atom are dealt into shares. A block takes a share at a
// time, and a thread an atom of a column. Of two displaced atoms, the one of lower rank takes the pair.
SIZED_KERNEL(WALK_BLOCK, 4)
void displaced_pairs(PARAMETERS(DISPLACED_ARGUMENTS)) {
    AWAIT_INPUTS();
    const CellIndex index = {grid, box, cell_starts, column_starts};
    const Tables tables = {lj_table, coulomb_table};
    const int tasks = state[STATE_NOT_FINITE] ? 0 : count * shares;
    NO_UNROLL for (int task = BLOCK_ID; task < tasks; task += BLOCK_COUNT) {
        const int rank = task / shares, own_atom = displaced_atoms[rank], own_slot = slots[own_atom];
        const real4 own = sorted[own_slot];
        const LjAtom own_lj = lj_atom(carried[own_slot]);
        const Surroundings around = surroundings_of(&index, xyz(own));
        real3 force = make_real3(0, 0, 0);
        Tally tally = empty_tally();
        NO_UNROLL for (int column = task % shares; column < around.x.count * around.y.count;
                       column += shares) {
            const Slots candidates = slots_in_column(&index, around, column);
            NO_UNROLL for (int i = LOCAL_ID; i < candidates.count; i += WALK_BLOCK) {
                const int slot = slot_at(candidates, i), atom = slot_atoms[slot];
                const real4 other = sorted[slot];
                const real3 apart = nearest_image(box, minus(xyz(other), xyz(own)));
                const real r2 = dot3(apart, apart) + LEAST_R2;
                if (atom < 0 || !(r2 < CUTOFF_SQUARED) || (uint)ranks[atom] <= (uint)rank ||
                    are_excluded(exclusion_starts, exclusions, own_atom, atom))
                    continue;
                const LjAtom lj = lj_atom(carried[slot]);
                const Interaction pair =
                    pair_interaction(r2, COULOMB_CONSTANT * own.w * other.w,
                                     is_marked(own_lj.depth) && is_marked(lj.depth), own_lj, lj, tables);
                const real3 on_other = times(apart, tally_pair(&tally, pair, apart, true));
                force = minus(force, on_other);
                add_unless_zero(sums, slot, on_other);
            }
        }
        add_unless_zero(sums, own_slot, force);
        store_tally(energies, tally);
    }
}
