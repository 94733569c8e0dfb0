// The bonded kernel. A block takes one part of the table at a time, and a thread one quad; see layout.h. Each
// corner leaves its share of force in local memory, where those of an atom lie together. The threads then sum
// these runs, so that the block takes few atomics.
//
// With HAS_PAIRS, the code before this file defines what listed_pairs.h asks for.
#include "bonded/arguments.h"
#include "bonded/outputs.cl"
#include "bonded/terms.cl"

typedef struct Bonded {
    MEMBERS(BONDED_ARGUMENTS)
} Bonded;

FUNCTION int bits_at(int word, int shift, int count) {
    return word >> shift & ((1 << count) - 1);
}

FUNCTION int place_of(int4 links, int corner) {
    return bits_at(corner < 2 ? links.x : links.y, (corner & 1) * PLACE_BITS, PLACE_BITS);
}

FUNCTION bool is_selected(Bonded bonded, int row, int4 links, BondedKind kind) {
    return row >= 0 &&
           ((uint)bonded.force_groups >> bits_at(links.z, kind * FORCE_GROUP_BITS, FORCE_GROUP_BITS) & 1);
}

FUNCTION int atom_at(int4 atoms, int corner) {
    return max(corner < 2 ? (corner == 0 ? atoms.x : atoms.y) : (corner == 2 ? atoms.z : atoms.w), 0);
}

FUNCTION void compute_terms(Bonded bonded, int4 rows, int4 links, const real3 *corners, Result *result) {
    real3 first = minus(corners[1], corners[0]), axis = minus(corners[2], corners[1]),
          last = minus(corners[3], corners[2]);
    if (links.z & PERIODIC_QUAD) {
        first = wrapped(bonded.box_rows, first);
        axis = wrapped(bonded.box_rows, axis);
        last = wrapped(bonded.box_rows, last);
    }
    const real4 none = with_w(make_real3(0, 0, 0), 0); // these two load beside the torsion's terms
    const real4 bond = rows.x >= 0 ? bonded.terms[rows.x] : none,
                angle = rows.y >= 0 ? bonded.terms[rows.y] : none;
    if (is_selected(bonded, rows.z, links, PERIODIC_TORSION))
        twist(first, axis, last, bonded.terms + rows.z, links.z >> TERM_COUNT_SHIFT, result);
    if (is_selected(bonded, rows.y, links, HARMONIC_ANGLE))
        bend(first, axis, angle, result);
    if (is_selected(bonded, rows.x, links, HARMONIC_BOND))
        stretch(first, bond, result);
}

#if HAS_PAIRS

#define SOURCE_PARAMETERS PAIR_SOURCE_ARGUMENTS(AS_PARAMETER)

// Unrolled, so that each atom is loaded once and its force stays in registers. The pair with a term comes
// last, since that takes longest to load.
FUNCTION void compute_pairs(Bonded bonded, PairSource source, int4 atoms, int row, int pairs, real3 *forces) {
    const real4 none = with_w(make_real3(0, 0, 0), 0), term = row >= 0 ? listed_term(source, row) : none;
    ListedAtom corners[CORNERS];
    UNROLL for (int corner = 0; corner < CORNERS; corner++) {
        corners[corner] = listed_atom(source, bonded.positions, atom_at(atoms, corner));
    }
    Tally tally = empty_tally();
    UNROLL for (int span = 1; span < CORNERS; span++) {
        UNROLL for (int first = 0; first < CORNERS - span; first++) {
            const int second = first + span;
            if (pairs & PAIR_BIT(first, second)) {
                const real3 force = compute_listed_pair(source, corners[first], corners[second],
                                                        span == CORNERS - 1 ? term : none, &tally);
                forces[first] = minus(forces[first], force);
                forces[second] = plus(forces[second], force);
            }
        }
    }
    if (bonded.outputs & ADDS_ENERGY)
        store_tally(bonded.energies, tally);
}

#else
#define SOURCE_PARAMETERS
#endif

// Atomics cost by the stretch of memory that they touch. So where a force takes three, three neighbouring
// threads share a run, and each takes one axis.
#define RUN_THREADS (VECTOR_ATOMICS ? 1 : 3)

// As the table has it. Past the end, it has no places.
FUNCTION int2 run_at(Bonded bonded, int index, int end) {
    return index < end ? bonded.runs[index] : MAKE(int2, 0, 0);
}

FUNCTION int target_of(Bonded bonded, int2 run) {
    return HAS_PAIRS ? bonded.slots[run.x] : run.x;
}

FUNCTION void give_force(Bonded bonded, LOCAL const real4 *shares, int target, int places, int axis) {
    const int start = bits_at(places, 0, PLACE_BITS), end = places >> PLACE_BITS;
#if VECTOR_ATOMICS
    real3 sum = make_real3(0, 0, 0);
    NO_UNROLL for (int place = start; place < end; place++) {
        sum = plus(sum, xyz(shares[place]));
    }
    if (bonded.outputs & ADDS_TO_SUMS)
        add_unless_zero(bonded.sums, target, sum);
    else
        for (axis = 0; axis < 3; axis++)
            add_to_openmm(bonded.forces, bonded.plane, target, axis, component(sum, axis));
#else
    real sum = 0;
    NO_UNROLL for (int place = start; place < end; place++) {
        sum += ((LOCAL const real *)(shares + place))[axis];
    }
    if (sum == 0)
        return;
    if (bonded.outputs & ADDS_TO_SUMS)
        add_component(bonded.sums, target * SUM_WORDS + axis, sum);
    else
        add_to_openmm(bonded.forces, bonded.plane, target, axis, sum);
#endif
}

SIZED_KERNEL(BONDED_BLOCK, DOUBLE_PRECISION ? 4 : 7)
void add_bonded(PARAMETERS(BONDED_ARGUMENTS) SOURCE_PARAMETERS) {
    START_TRAILING_IF(trails);
    READ_AHEAD_IF(trails);
    SHARED real4 shares[CORNERS * BONDED_BLOCK];
    const Bonded bonded = {NAMES(BONDED_ARGUMENTS)};
    NO_UNROLL for (int part = BLOCK_ID; part < part_count; part += BLOCK_COUNT) {
        const int quad = part * BONDED_BLOCK + LOCAL_ID;
        const int4 own_atoms = atoms[quad], own_rows = rows[quad], own_links = links[quad];
        const int first_run = run_starts[part];
        const int end_run = outputs & (ADDS_TO_OPENMM | ADDS_TO_SUMS) ? run_starts[part + 1] : 0;
        int2 run = run_at(bonded, first_run + LOCAL_ID / RUN_THREADS, end_run);
        real3 corners[CORNERS];
        Result result = {0};
        UNROLL for (int corner = 0; corner < CORNERS; corner++) {
            corners[corner] = xyz(positions[atom_at(own_atoms, corner)]);
        }
#if HAS_PAIRS
        const PairSource source = {NAMES(PAIR_SOURCE_ARGUMENTS)};
        compute_pairs(bonded, source, own_atoms, own_rows.w, own_links.w, result.force);
#endif
        int target = target_of(bonded, run);
        compute_terms(bonded, own_rows, own_links, corners, &result);
        if ((outputs & ADDS_ENERGY) && force_groups != 0)
            energies[GLOBAL_ID] += result.energy;
        UNROLL for (int corner = 0; corner < CORNERS; corner++) {
            shares[place_of(own_links, corner)] = with_w(result.force[corner], 0);
        }
        int2 next = run_at(bonded, first_run + (LOCAL_ID + BONDED_BLOCK) / RUN_THREADS, end_run);
        SYNC_BLOCK();
        // Each turn starts the loads of the two after it.
        NO_UNROLL for (int turn = LOCAL_ID; run.y != 0; turn += BONDED_BLOCK) {
            const int2 later = run_at(bonded, first_run + (turn + 2 * BONDED_BLOCK) / RUN_THREADS, end_run);
            const int next_target = target_of(bonded, next);
            give_force(bonded, shares, target, run.y, turn % RUN_THREADS);
            run = next;
            target = next_target;
            next = later;
        }
        SYNC_BLOCK();
    }
    END_TRAILING();
}
