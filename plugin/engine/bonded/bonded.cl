// The bonded kernel. A block takes one part of the table at a time, and a thread one quad; see layout.h. Each
// corner leaves its share of force in local memory, where those of an atom lie together. The threads then sum
// these runs, so that the block adds only once to each atom's force.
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

// Sets the quad's shares, and returns its energy.
FUNCTION real compute_terms(Bonded bonded, int4 atoms, int4 rows, int4 links, LOCAL real4 *shares) {
    const real3 x0 = xyz(bonded.positions[max(atoms.x, 0)]), x1 = xyz(bonded.positions[max(atoms.y, 0)]),
                x2 = xyz(bonded.positions[max(atoms.z, 0)]), x3 = xyz(bonded.positions[max(atoms.w, 0)]);
    // Loaded ahead, so that they arrive with the positions.
    const real4 none = with_w(make_real3(0, 0, 0), 0);
    const real4 bond = rows.x >= 0 ? bonded.terms[rows.x] : none,
                angle = rows.y >= 0 ? bonded.terms[rows.y] : none;
    real3 first = minus(x1, x0), axis = minus(x2, x1), last = minus(x3, x2);
    if (links.z & PERIODIC_QUAD) {
        first = wrapped(bonded.box_rows, first);
        axis = wrapped(bonded.box_rows, axis);
        last = wrapped(bonded.box_rows, last);
    }
    Result result = {{xyz(none), xyz(none), xyz(none), xyz(none)}, 0};
    if (is_selected(bonded, rows.z, links, PERIODIC_TORSION))
        twist(first, axis, last, bonded.terms + rows.z, links.z >> TERM_COUNT_SHIFT, &result);
    if (is_selected(bonded, rows.y, links, HARMONIC_ANGLE))
        bend(first, axis, angle, &result);
    if (is_selected(bonded, rows.x, links, HARMONIC_BOND))
        stretch(first, bond, &result);
    UNROLL for (int corner = 0; corner < CORNERS; corner++) {
        shares[place_of(links, corner)] = with_w(result.force[corner], 0);
    }
    return result.energy;
}

#if HAS_PAIRS

#define SOURCE_PARAMETERS PAIR_SOURCE_ARGUMENTS(AS_PARAMETER)

FUNCTION int atom_at(int4 atoms, int corner) {
    return corner < 2 ? (corner == 0 ? atoms.x : atoms.y) : (corner == 2 ? atoms.z : atoms.w);
}

FUNCTION void add_share(LOCAL real4 *share, real3 force) {
    *share = with_w(plus(xyz(*share), force), 0);
}

// Adds to the quad's shares.
FUNCTION void compute_pairs(Bonded bonded, PairSource source, int4 atoms, int row, int4 links,
                            LOCAL real4 *shares) {
    Tally tally = empty_tally();
    NO_UNROLL for (int pairs = links.w; pairs != 0; pairs >>= 2 * CORNER_BITS, row = -1) {
        const int first = bits_at(pairs, CORNER_BITS, CORNER_BITS), second = bits_at(pairs, 0, CORNER_BITS);
        const int2 ends = MAKE(int2, atom_at(atoms, first), atom_at(atoms, second));
        const real3 force = compute_listed_pair(source, bonded.positions, ends, row, &tally);
        add_share(shares + place_of(links, first), times(force, -1));
        add_share(shares + place_of(links, second), force);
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

typedef struct Run {
    int target; // in the sums
    int places; // zero for no run
} Run;

FUNCTION Run run_at(Bonded bonded, int index, int end) {
    Run run = {0, 0};
    if (index < end) {
        const int2 stored = bonded.runs[index];
        run.target = bonded.slots ? bonded.slots[stored.x] : stored.x;
        run.places = stored.y;
    }
    return run;
}

FUNCTION void give_force(Bonded bonded, LOCAL const real4 *shares, Run run, int axis) {
    const int start = bits_at(run.places, 0, PLACE_BITS), end = run.places >> PLACE_BITS;
#if VECTOR_ATOMICS
    real3 sum = make_real3(0, 0, 0);
    for (int place = start; place < end; place++)
        sum = plus(sum, xyz(shares[place]));
    if (bonded.outputs & ADDS_TO_SUMS)
        add_unless_zero(bonded.sums, run.target, sum);
    else
        for (axis = 0; axis < 3; axis++)
            add_to_openmm(bonded.forces, bonded.plane, run.target, axis, component(sum, axis));
#else
    real sum = 0;
    for (int place = start; place < end; place++)
        sum += ((LOCAL const real *)(shares + place))[axis];
    if (sum == 0)
        return;
    if (bonded.outputs & ADDS_TO_SUMS)
        add_component(bonded.sums, run.target * SUM_WORDS + axis, sum);
    else
        add_to_openmm(bonded.forces, bonded.plane, run.target, axis, sum);
#endif
}

SIZED_KERNEL(BONDED_BLOCK, DOUBLE_PRECISION ? 4 : 7)
void add_bonded(PARAMETERS(BONDED_ARGUMENTS) SOURCE_PARAMETERS) {
    AWAIT_INPUTS();
    SHARED real4 shares[CORNERS * BONDED_BLOCK];
    const Bonded bonded = {NAMES(BONDED_ARGUMENTS)};
    NO_UNROLL for (int part = BLOCK_ID; part < part_count; part += BLOCK_COUNT) {
        const int quad = part * BONDED_BLOCK + LOCAL_ID;
        const int4 own_atoms = atoms[quad], own_rows = rows[quad], own_links = links[quad];
        const int first_run = run_starts[part];
        const int end_run = outputs & (ADDS_TO_OPENMM | ADDS_TO_SUMS) ? run_starts[part + 1] : 0;
        Run run = run_at(bonded, first_run + LOCAL_ID / RUN_THREADS, end_run);
        const real energy = compute_terms(bonded, own_atoms, own_rows, own_links, shares);
        if ((outputs & ADDS_ENERGY) && force_groups != 0)
            energies[GLOBAL_ID] += energy;
#if HAS_PAIRS
        const PairSource source = {NAMES(PAIR_SOURCE_ARGUMENTS)};
        compute_pairs(bonded, source, own_atoms, own_rows.w, own_links, shares);
#endif
        SYNC_BLOCK();
        NO_UNROLL for (int turn = LOCAL_ID; run.places != 0; turn += BONDED_BLOCK) {
            const Run next = run_at(bonded, first_run + (turn + BONDED_BLOCK) / RUN_THREADS, end_run);
            give_force(bonded, shares, run, turn % RUN_THREADS);
            run = next;
        }
        SYNC_BLOCK();
    }
}
