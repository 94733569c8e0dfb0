// A cluster against single atoms: each lane takes one atom, and computes its pairs with all of the cluster's.
#include "atoms/device_box.cl"
#include "pairs/evaluators.cl"
#include "pairs/lanes.cl"

FUNCTION int entry_slot(uint entry) {
    return (int)(entry & ((1u << SLOT_BITS) - 1));
}

FUNCTION real3 entry_position(GLOBAL const DeviceBox *RESTRICT box, uint entry, real4 atom) {
#if PERIODIC
    return plus(xyz(atom), xyz(box->images[entry >> SLOT_BITS]));
#else
    return xyz(atom);
#endif
}

typedef struct Cluster {
    real4 atoms[CLUSTER_SIZE];     // with the weight times WEIGHT_SCALE
    real4 expansion[CLUSTER_SIZE]; // see nearest_squared
    PreparedAtom prepared[CLUSTER_SIZE];
    real displacements[CLUSTER_SIZE];
} Cluster;

// Shrinks squares by more than their rounding, so that a distance is never overestimated.
#define ROUNDING_MARGIN REAL(0.999996)

FUNCTION void load_cluster(LOCAL Cluster *cluster, int index, GLOBAL const real4 *RESTRICT sorted,
                           Evaluator evaluator, GLOBAL const float *RESTRICT displacements) {
    SYNC_LANES();
    NO_UNROLL for (int i = LANE; i < CLUSTER_SIZE; i += LANES) {
        const int slot = index * CLUSTER_SIZE + i;
        const real4 atom = sorted[slot];
        const real3 offset = minus(xyz(atom), xyz(sorted[index * CLUSTER_SIZE]));
        cluster->atoms[i] = with_w(xyz(atom), atom.w * WEIGHT_SCALE);
        cluster->expansion[i] = with_w(times(offset, -2), dot3(offset, offset) * ROUNDING_MARGIN);
        cluster->prepared[i] = prepare_atom(payload_at(evaluator, slot));
        cluster->displacements[i] = displacements[slot];
    }
    SYNC_LANES();
}

typedef struct Expansion {
    real3 origin;
    real4 atoms[CLUSTER_SIZE];
} Expansion;

FUNCTION Expansion expansion_of(LOCAL const Cluster *cluster) {
    Expansion expansion;
    expansion.origin = xyz(cluster->atoms[0]);
    UNROLL for (int i = 1; i < CLUSTER_SIZE; i++) {
        expansion.atoms[i] = cluster->expansion[i];
    }
    return expansion;
}

// The squared distance to the cluster's nearest atom. With p the position and a an atom, both from the first
// atom,
//
//     |p - a|^2 = |p|^2 + (-2 a . p + |a|^2)
//
// which costs four instructions an atom instead of seven. An expansion holds -2 a and |a|^2.
FUNCTION real nearest_squared(const Expansion *expansion, real3 position) {
    const real3 offset = minus(position, expansion->origin);
    real nearest = 0;
    UNROLL for (int i = 1; i < CLUSTER_SIZE; i++) {
        const real4 terms = expansion->atoms[i];
        nearest = fmin(nearest, terms.x * offset.x + (terms.y * offset.y + (terms.z * offset.z + terms.w)));
    }
    return dot3(offset, offset) * ROUNDING_MARGIN + nearest;
}

typedef struct Neighbour {
    real3 position;
    real weight;
    Payload payload;
    uint excluded;
} Neighbour;

// What the entries of a round need. evaluators.cl says what a full atom is; the sort puts those first in a
// cluster.
typedef enum RoundKind {
    ROUND_MASKED,    // anything: they may have exclusions, and all of the cluster's atoms count as full
    ROUND_HALF_FULL, // no exclusions, and only the first half of the cluster counts as full
    ROUND_LIGHT,     // no exclusions, and no pair of full atoms
} RoundKind;

// Returns the force on the neighbour. Callers pass a constant `kind`, and the compiler drops the results that
// they don't use.
FUNCTION real3 compute_pairs(LOCAL const Cluster *cluster, Neighbour other, Evaluator evaluator,
                             real3 *forces, Tally *tally, RoundKind kind) {
    const bool masked = kind == ROUND_MASKED;
    const int full_atoms = masked ? CLUSTER_SIZE : kind == ROUND_HALF_FULL ? CLUSTER_SIZE / 2 : 0;
    real3 force = make_real3(0, 0, 0);
    const PreparedAtom prepared = prepare_atom(other.payload);
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        const real4 atom = cluster->atoms[i];
        const real3 apart = minus(other.position, xyz(atom));
        const real r2 = apart.x * apart.x + (apart.y * apart.y + (apart.z * apart.z + LEAST_R2));
        const Interaction pair = evaluate_pair(evaluator, r2, atom.w * other.weight, i < full_atoms,
                                               cluster->prepared[i], prepared);
        const bool counts = r2 < CUTOFF_SQUARED && !(masked && (other.excluded & (1u << i)));
        const real strength = tally_pair(tally, pair, apart, counts);
        force = plus_times(force, apart, strength);
        forces[i] = plus_times(forces[i], apart, -strength);
    }
    return force;
}
