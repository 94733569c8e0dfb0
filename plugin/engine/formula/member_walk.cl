// The pairs of a force's members, without a list. The columns of the grid's cells around a member are dealt
// into shares, and a task is one share of one member. A block takes a task at a time, and a thread an atom of
// a column at a time.
#include "formula/arguments.h"
#include "formula/particle.cl"
#include "kernel/sums.cl"
#include "pairs/surroundings.cl"

typedef struct Walk {
    MEMBERS(MEMBER_ARGUMENTS)
} Walk;

// With d the vector from the member to its partner, and r its length:
//   force on the partner = -(dE/dr) d / r,   force on the member = minus the sum of those
// Of two members the lower atom takes the pair.
FUNCTION Tally meet_partners(const Walk *walk, int task, bool wants_forces) {
    const CellIndex index = {walk->grid, walk->box, walk->cell_starts, walk->column_starts};
    const int own_atom = walk->members[task / walk->shares], own_slot = walk->slots[own_atom];
    const Particle own = particle_at(walk->rows, own_atom, walk->globals, walk->tables);
    const real3 position = xyz(walk->sorted[own_slot]);
    const Surroundings around = surroundings_of(&index, position);
    const int columns = has_flag(own, FLAG_ACTS) ? around.x.count * around.y.count : 0;
    real3 force = make_real3(0, 0, 0);
    Tally tally = empty_tally();
    NO_UNROLL for (int column = task % walk->shares; column < columns; column += walk->shares) {
        const Slots slots = slots_in_column(&index, around, column);
        NO_UNROLL for (int i = LOCAL_ID; i < slots.count; i += WALK_BLOCK) {
            const int slot = slot_at(slots, i), atom = walk->slot_atoms[slot];
            const real3 apart = nearest_image(walk->box, minus(xyz(walk->sorted[slot]), position));
            const real r2 = dot3(apart, apart);
            if (atom < 0 || !(r2 < CUTOFF_SQUARED))
                continue;
            const Particle other = particle_at(walk->rows, atom, walk->globals, walk->tables);
            if (!has_flag(other, FLAG_ACTS) || (has_flag(other, FLAG_MEMBER) && atom <= own_atom) ||
                are_excluded(walk->exclusion_starts, walk->exclusions, own_atom, atom))
                continue;
            Interaction pair = {{0, 0}, 0};
            add_custom_pair(r2, own, other, walk->globals, walk->tables, &pair);
            const real3 on_other = times(apart, tally_pair(&tally, pair, apart, true));
            force = minus(force, on_other);
            if (wants_forces)
                add_unless_zero(walk->sums, slot, on_other);
        }
    }
    if (wants_forces)
        add_unless_zero(walk->sums, own_slot, force);
    return tally;
}

// A thread adds its energy and its derivatives to sums of its own.
SIZED_KERNEL(WALK_BLOCK, 4)
void member_terms(PARAMETERS(MEMBER_ARGUMENTS)) {
    AWAIT_INPUTS();
    const Walk walk = {NAMES(MEMBER_ARGUMENTS)};
    const int tasks = state[STATE_NOT_FINITE] ? 0 : member_count * shares;
    NO_UNROLL for (int task = BLOCK_ID; task < tasks; task += BLOCK_COUNT) {
        const Tally tally = meet_partners(&walk, task, wants_forces);
        if (wants_energy)
            store_tally(energies, tally);
        store_derivatives(derivatives, tally);
    }
}

#if !ANALYSIS

// The energies alone, at many sets of globals. Block b takes a share of the tasks at state b % states, and
// sets one partial energy.
SIZED_KERNEL(WALK_BLOCK, 4)
void member_states(PARAMETERS(MEMBER_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED mixed partial[WALK_BLOCK];
    Walk walk = {NAMES(MEMBER_ARGUMENTS)};
    walk.globals += (size_t)(BLOCK_ID % states) * ROWS_FOR(GLOBAL_COUNT);
    const int tasks = state[STATE_NOT_FINITE] ? 0 : member_count * shares;
    mixed energy = 0;
    NO_UNROLL for (int task = BLOCK_ID / states; task < tasks; task += BLOCK_COUNT / states) {
        energy += meet_partners(&walk, task, false).energy;
    }
    energy = sum_over_block(partial, energy);
    if (LOCAL_ID == 0)
        energies[BLOCK_ID] = energy;
}

#endif
