// The direct-space terms of the perturbed particles and exceptions, which need no list. A block takes one
// task at a time. A task is either a particle and a share of the grid's columns around it, and then a thread
// takes one atom of a column at a time; or WALK_BLOCK exceptions, one for each thread.
#include "kernel/sums.cl"
#include "nonbonded/direct/exceptions.cl"
#include "nonbonded/perturbed/arguments.h"
#include "nonbonded/perturbed/layout.h"
#include "nonbonded/perturbed/soft_core.cl"
#include "pairs/surroundings.cl"

typedef struct Inputs {
    MEMBERS(PERTURBED_ARGUMENTS)
    bool has_states;
    Tables tables;
    CellIndex index;
} Inputs;

typedef struct Atom {
    int index, subset, rank;
    real4 lj;
    real charge, root_c6;
} Atom;

FUNCTION Atom atom_at(const Inputs *in, int atom) {
    const int2 mark = in->marks[atom];
    GLOBAL const real4 *rows = in->rows + ROWS_EACH * (in->counts.cores + max(mark.y, 0));
    const real4 sources = mark.y < 0 ? in->parameters[atom] : rows[1];
    const Atom own = {atom,      mark.x,   mark.y, mark.y < 0 ? in->mixing_values[atom] : rows[0],
                      sources.x, sources.w};
    return own;
}

// A thread's sums for one particle: its force, and the energy's gradient by its charge, width, depth and
// dispersion source.
typedef struct AtomSums {
    real3 force, gradient;
    real by_dispersion;
} AtomSums;

FUNCTION AtomSums zero_sums() {
    const AtomSums sums = {make_real3(0, 0, 0), make_real3(0, 0, 0), 0};
    return sums;
}

FUNCTION void store_sums(const Inputs *in, Atom own, AtomSums sums) {
    if (in->wants_forces)
        add_unless_zero(in->sums, in->slots[own.index], sums.force);
    if (!DERIVATIVES || in->has_states || own.rank < 0)
        return;
    add_unless_zero(in->gradient, own.rank, sums.gradient);
    add_unless_zero(in->gradient, in->counts.particles + own.rank, make_real3(sums.by_dispersion, 0, 0));
}

// The energies that go with the products of two particles' charges and of their dispersion sources.
typedef struct UnitEnergies {
    real coulomb, dispersion;
} UnitEnergies;

FUNCTION UnitEnergies pair_units(real r2, Tables tables) {
    const LjAtom none = lj_atom(MAKE(real2, (real)0, (real)0));
    UnitEnergies units = {
        pair_interaction(r2 + LEAST_R2, COULOMB_CONSTANT, /*with_lj=*/false, none, none, tables).total.energy,
        0};
#if LJPME
    units.dispersion = smooth_dispersion(r2).energy - DISPERSION_AT_CUTOFF;
#endif
    return units;
}

FUNCTION UnitEnergies exclusion_units(real r2, Tables tables) {
    const real4 none = with_w(make_real3(0, 0, 0), 0);
    const UnitEnergies units = {exception_interaction(r2, none, COULOMB_CONSTANT, 0, tables).total.energy,
                                exception_interaction(r2, none, 0, 1, tables).lj_energy};
    return units;
}

// E = q_1 q_2 units.coulomb + sqrt(C6_1 C6_2) units.dispersion
FUNCTION real source_energy(UnitEnergies units, Atom first, Atom second) {
    return weighted(first.charge * second.charge, units.coulomb) +
           first.root_c6 * second.root_c6 * units.dispersion;
}

FUNCTION void add_source_gradient(AtomSums *sums, UnitEnergies units, Atom other) {
    sums->gradient.x += weighted(other.charge, units.coulomb);
    sums->by_dispersion += other.root_c6 * units.dispersion;
}

// A term that only this kernel computes. Returns the force on the second atom.
FUNCTION real3 add_soft_term(const Inputs *in, Tally *tally, SoftPair pair, real3 apart, int core) {
    if (DERIVATIVES && core > 0) {
        add_unless_zero(in->gradient,
                        in->counts.first_core_slot + core * CORE_COPIES + GLOBAL_ID % CORE_COPIES,
                        make_real3(pair.by_scale, pair.by_mix, 0));
    }
    const Interaction interaction = {pair.term, pair.term.energy};
    return times(apart, tally_pair(tally, interaction, apart, /*counts=*/true));
}

// Of two perturbed particles the one of lower rank takes the pair, but each finds its own gradient.
FUNCTION void compute_partner(const Inputs *in, Atom own, int slot, real3 apart, AtomSums *sums,
                              Tally *tally) {
    const int atom = in->slot_atoms[slot];
    if (atom < 0 || atom == own.index)
        return;
    const Atom other = atom_at(in, atom);
    const bool takes_pair = (uint)other.rank > (uint)own.rank,
               wants_gradient = DERIVATIVES && !in->has_states;
    if (!(takes_pair || wants_gradient) ||
        are_excluded(in->exclusion_starts, in->exclusions, own.index, atom))
        return;
    const real r2 = dot3(apart, apart);
    if (in->direct && in->has_states)
        tally->energy += source_energy(pair_units(r2, in->tables), own, other);
    if (in->direct && wants_gradient)
        add_source_gradient(sums, pair_units(r2, in->tables), other);

    const real4 ends = pair_ends(own.lj, other.lj, in->tables);
    if ((ends.y == 0 && ends.w == 0) || !(r2 < LJ_CUTOFF * LJ_CUTOFF))
        return;
    const int index = in->cores_by_subsets[own.subset * in->counts.subsets + other.subset];
    const SoftCore core = soft_core_of(in->rows + ROWS_EACH * index);
    const SoftPair pair = soft_pair(core, ends, r2, reshaping_at(r2));
    if (in->has_states) {
        tally->energy += pair.term.energy;
    } else if (takes_pair && own.rank < in->counts.soft) {
        const real3 force = add_soft_term(in, tally, pair, apart, index);
        sums->force = minus(sums->force, force);
        if (in->wants_forces)
            add_force(in->sums, slot, force);
    }
    if (wants_gradient) {
        const real width = MIXING == GEOMETRIC_MIXING ? blended(other.lj.x, other.lj.z, core.mix) : 1;
        sums->gradient.y += weighted(width, pair.by_sigma);
        sums->gradient.z += weighted(blended(other.lj.y, other.lj.w, core.mix), pair.by_strength);
    }
}

FUNCTION Tally compute_partners(const Inputs *in, int rank, int part) {
    const Atom own = atom_at(in, in->perturbed_atoms[rank]);
    const real3 position = xyz(in->sorted[in->slots[own.index]]);
    const Surroundings around = surroundings_of(&in->index, position);
    AtomSums sums = zero_sums();
    Tally tally = empty_tally();
    NO_UNROLL for (int column = part; column < around.x.count * around.y.count;
                   column += in->counts.blocks_each) {
        const Slots slots = slots_in_column(&in->index, around, column);
        NO_UNROLL for (int i = LOCAL_ID; i < slots.count; i += WALK_BLOCK) {
            const int slot = slot_at(slots, i);
            const real3 apart = nearest_image(in->box, minus(xyz(in->sorted[slot]), position));
            if (dot3(apart, apart) < CUTOFF_SQUARED)
                compute_partner(in, own, slot, apart, &sums, &tally);
        }
    }
    store_sums(in, own, sums);
    return tally;
}

FUNCTION Tally compute_exception(const Inputs *in, int place) {
    const int4 entry = in->exceptions[place];
    const Atom first = atom_at(in, entry.x), second = atom_at(in, entry.y);
    const real3 apart = exception_vector(in->box, split_position(in->positions, in->corrections, entry.x),
                                         split_position(in->positions, in->corrections, entry.y));
    const real r2 = dot3(apart, apart);
    AtomSums on_first = zero_sums(), on_second = zero_sums();
    Tally tally = empty_tally();
    if (in->direct && (DERIVATIVES || in->has_states)) {
        const UnitEnergies units = exclusion_units(r2, in->tables);
        tally.energy = in->has_states ? source_energy(units, first, second) : 0;
        add_source_gradient(&on_first, units, second);
        add_source_gradient(&on_second, units, first);
    }
    if (place < in->counts.changing) {
        GLOBAL const real4 *rows = in->rows + ROWS_EACH * (in->counts.cores + in->counts.particles + place);
        const SoftPair pair =
            soft_pair(soft_core_of(in->rows + ROWS_EACH * entry.z), rows[0], r2, no_reshaping());
        const real inverse = in->direct ? inverse_root(r2) : 0;
        if (in->has_states) {
            tally.energy += pair.term.energy + weighted(rows[1].x, inverse);
        } else if (entry.z > 0) {
            on_second.force = add_soft_term(in, &tally, pair, apart, entry.z);
            on_first.force = times(on_second.force, -1);
        }
        if (DERIVATIVES && !in->has_states)
            add_force(in->gradient, in->counts.first_exception_slot + place,
                      make_real3(inverse, pair.by_sigma, pair.by_strength));
    }
    store_sums(in, first, on_first);
    store_sums(in, second, on_second);
    return tally;
}

// The particles' tasks come first.
FUNCTION int task_count(PerturbedCounts counts) {
    return counts.active_particles * counts.blocks_each + divide_up(counts.active_exceptions, WALK_BLOCK);
}

FUNCTION Tally run_task(const Inputs *in, int task) {
    const PerturbedCounts counts = in->counts;
    const int place = (task - counts.active_particles * counts.blocks_each) * WALK_BLOCK + LOCAL_ID;
    if (task < counts.active_particles * counts.blocks_each)
        return compute_partners(in, task / counts.blocks_each, task % counts.blocks_each);
    return place < counts.active_exceptions ? compute_exception(in, place) : empty_tally();
}

#define PERTURBED_KERNEL(name, has_states, work)                                                             \
    SIZED_KERNEL(WALK_BLOCK, 4)                                                                              \
    void name(PARAMETERS(PERTURBED_ARGUMENTS)) {                                                             \
        AWAIT_INPUTS();                                                                                      \
        SHARED mixed partial[has_states ? WALK_BLOCK : 1];                                                   \
        Inputs in = {NAMES(PERTURBED_ARGUMENTS) has_states,                                                  \
                     {lj_table, coulomb_table},                                                              \
                     {grid, box, cell_starts, column_starts}};                                               \
        in.wants_forces = !has_states && wants_forces;                                                       \
        const int tasks = state[STATE_NOT_FINITE] ? 0 : task_count(counts);                                  \
        work;                                                                                                \
    }

FUNCTION void add_terms(const Inputs *in, int tasks, bool wants_energy, GLOBAL mixed *energies) {
    NO_UNROLL for (int task = BLOCK_ID; task < tasks; task += BLOCK_COUNT) {
        const Tally tally = run_task(in, task);
        if (wants_energy)
            store_tally(energies, tally);
    }
}

PERTURBED_KERNEL(perturbed_terms, /*has_states=*/false, add_terms(&in, tasks, wants_energy, energies))

#if !ANALYSIS

// The blocks take the states in turn, and each sets one partial energy. Every state has its own rows, and the
// same tasks in the same order, so what it shares with another cancels exactly.
FUNCTION void sum_state(Inputs *in, int tasks, int states, LOCAL mixed *partial, GLOBAL mixed *energies) {
    const PerturbedCounts counts = in->counts;
    in->rows += (size_t)(BLOCK_ID % states) * ROWS_EACH * (counts.cores + counts.particles + counts.changing);
    mixed energy = 0;
    NO_UNROLL for (int task = BLOCK_ID / states; task < tasks; task += BLOCK_COUNT / states) {
        energy += run_task(in, task).energy;
    }
    energy = sum_over_block(partial, energy);
    if (LOCAL_ID == 0)
        energies[BLOCK_ID] = energy;
}

PERTURBED_KERNEL(perturbed_states, /*has_states=*/true, sum_state(&in, tasks, states, partial, energies))

#endif
