// A cluster against single atoms: each lane takes one atom, and meets all of the cluster's.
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
    real4 atoms[CLUSTER_SIZE];  // with the weight times WEIGHT_SCALE
    real4 probes[CLUSTER_SIZE]; // see nearest_squared
    Site sites[CLUSTER_SIZE];
    real displacements[CLUSTER_SIZE];
} Cluster;

// Shrinks squares by more than their rounding, so that a distance is never overestimated.
#define PROBE_SHRINK REAL(0.999996)

FUNCTION void load_cluster(LOCAL Cluster *cluster, int index, GLOBAL const real4 *RESTRICT sorted,
                           Evaluator evaluator, GLOBAL const float *RESTRICT displacements) {
    SYNC_LANES();
    NO_UNROLL for (int i = LANE; i < CLUSTER_SIZE; i += LANES) {
        const int slot = index * CLUSTER_SIZE + i;
        const real4 atom = sorted[slot];
        const real3 offset = minus(xyz(atom), xyz(sorted[index * CLUSTER_SIZE]));
        cluster->atoms[i] = with_w(xyz(atom), atom.w * WEIGHT_SCALE);
        cluster->probes[i] = with_w(times(offset, -2), dot3(offset, offset) * PROBE_SHRINK);
        cluster->sites[i] = site_of(payload_at(evaluator, slot));
        cluster->displacements[i] = displacements[slot];
    }
    SYNC_LANES();
}

typedef struct Probes {
    real3 origin;
    real4 atoms[CLUSTER_SIZE];
} Probes;

FUNCTION Probes probes_of(LOCAL const Cluster *cluster) {
    Probes probes;
    probes.origin = xyz(cluster->atoms[0]);
    UNROLL for (int i = 1; i < CLUSTER_SIZE; i++) probes.atoms[i] = cluster->probes[i];
    return probes;
}

// The squared distance to the cluster's nearest atom. Expanded around its first atom, it costs four
// instructions an atom instead of seven.
FUNCTION real nearest_squared(const Probes *probes, real3 position) {
    const real3 offset = minus(position, probes->origin);
    real nearest = 0;
    UNROLL for (int i = 1; i < CLUSTER_SIZE; i++) {
        const real4 probe = probes->atoms[i];
        nearest = fmin(nearest, probe.x * offset.x + (probe.y * offset.y + (probe.z * offset.z + probe.w)));
    }
    return dot3(offset, offset) * PROBE_SHRINK + nearest;
}

typedef struct Neighbour {
    real3 position;
    real weight;
    Payload payload;
    uint excluded;
} Neighbour;

// Returns the force on the neighbour. Only the cluster's first `full_atoms` count as full. Callers pass
// constants for the last two arguments, and the compiler drops the results that they don't use.
FUNCTION real3 meet(LOCAL const Cluster *cluster, Neighbour other, Evaluator evaluator, real3 *forces,
                    Tally *tally, int full_atoms, bool masked) {
    real3 force = make_real3(0, 0, 0);
    const Site site = site_of(other.payload);
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        const real4 atom = cluster->atoms[i];
        const real3 apart = minus(other.position, xyz(atom));
        const real r2 = apart.x * apart.x + (apart.y * apart.y + (apart.z * apart.z + LEAST_R2));
        const Interaction pair =
            evaluate_pair(evaluator, r2, atom.w * other.weight, i < full_atoms, cluster->sites[i], site);
        const bool counts = r2 < CUTOFF_SQUARED && !(masked && (other.excluded & (1u << i)));
        const real strength = tally_pair(tally, pair, apart, counts);
        force = plus_times(force, apart, strength);
        forces[i] = plus_times(forces[i], apart, -strength);
    }
    return force;
}
