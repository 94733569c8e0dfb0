// A cluster against single atoms: each lane takes one atom, and computes its pairs with all of the cluster's.
#include "atoms/device_box.cl"
#include "pairs/evaluators.cl"
#include "pairs/probe.cl"

// A lane with nothing to do takes an entry in one more image, which is far from any atom and from padding.
#define FAR_IMAGE IMAGE_COUNT
#define FAR_ENTRY ((uint)FAR_IMAGE << SLOT_BITS)

FUNCTION uint entry_slot(uint entry) {
    return as_index(entry & ((1u << SLOT_BITS) - 1));
}

typedef struct Cluster {
    real4 images[IMAGE_COUNT + 1];
    real4 atoms[CLUSTER_SIZE]; // with the weight times WEIGHT_SCALE
    ProbeTerms probe;
    float displacements[CLUSTER_SIZE];
    PreparedAtom prepared[CLUSTER_SIZE];
} Cluster;

FUNCTION real3 entry_position(LOCAL const Cluster *cluster, uint entry, real4 atom) {
    return plus(xyz(atom), xyz(cluster->images[entry >> SLOT_BITS]));
}

// Entries' positions are then from `origin`, once the lanes have synchronized.
FUNCTION void load_images(LOCAL Cluster *cluster, GLOBAL const DeviceBox *box, real3 origin) {
    FOR_EACH_BY_ALL_LANES(image, FAR_IMAGE + 1) {
        const real3 shift = xyz(box->images[min(image, IMAGE_COUNT - 1)]);
        cluster->images[image] =
            with_w(image == FAR_IMAGE ? make_real3(FAR_AWAY, 0, 0) : minus(shift, origin), 0);
    }
}

// With a probe for distances up to `radius`. Returns whether that suits halves.
FUNCTION bool load_cluster(LOCAL Cluster *cluster, LOCAL Votes *votes, int index, real radius,
                           GLOBAL const real4 *sorted, Evaluator evaluator,
                           GLOBAL const float *displacements) {
    bool needs_floats = false;
    FOR_EACH_BY_ALL_LANES(i, CLUSTER_SIZE) {
        const int slot = index * CLUSTER_SIZE + i;
        const real4 atom = sorted[slot], first = sorted[index * CLUSTER_SIZE];
        const Payload payload = payload_at(evaluator, slot);
        cluster->displacements[i] = displacements[slot];
        cluster->atoms[i] = with_w(xyz(atom), atom.w * WEIGHT_SCALE);
        cluster->prepared[i] = prepare_atom(payload);
        const real3 offset = times(minus(xyz(atom), xyz(first)), (real)(atom.x != FAR_AWAY));
        needs_floats |= !set_probe_terms(&cluster->probe, i, offset, (float)radius);
    }
    SYNC_LANES();
    return PROBES_IN_HALVES && !ballot(votes, needs_floats);
}

// What a lane has of a cluster in its registers.
typedef struct Share {
    real3 forces[CLUSTER_SIZE];
    uint full; // a bit for each full atom
} Share;

FUNCTION Share start_share(LOCAL const Cluster *cluster) {
    Share share;
    share.full = 0;
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        share.forces[i] = make_real3(0, 0, 0);
        share.full |= (uint)is_full(cluster->prepared[i]) << i;
    }
    return share;
}

typedef struct Neighbour {
    real3 position;
    real weight;
    PreparedAtom prepared;
    uint excluded;
} Neighbour;

FUNCTION bool pair_counts(real r2, uint excluded, bool may_be_excluded) {
#if HAS_PREDICATION && !DOUBLE_PRECISION
    if (may_be_excluded)
        return is_below_unless(r2, CUTOFF_SQUARED, excluded);
#endif
    return r2 < CUTOFF_SQUARED && !(may_be_excluded && excluded);
}

// `factor` need not be finite unless the pair counts.
FUNCTION real3 plus_times_if(bool counts, real3 sum, real3 vector, real factor) {
#if HAS_PREDICATION && !DOUBLE_PRECISION
    return make_real3(multiply_add_if(counts, vector.x, factor, sum.x),
                      multiply_add_if(counts, vector.y, factor, sum.y),
                      multiply_add_if(counts, vector.z, factor, sum.z));
#else
    return plus_times(sum, vector, counts ? factor : 0);
#endif
}

// Returns the force on the neighbour. Only the cluster's first `full_atoms` count as full; evaluators.cl says
// what that means, and the sort puts such atoms first. The last two arguments are constants, and the compiler
// drops the results that they don't use. Generated code is dear enough for a branch at each atom.
FUNCTION real3 compute_pairs(LOCAL const Cluster *cluster, Share *share, Neighbour other, Evaluator evaluator,
                             Tally *tally, int full_atoms, bool is_masked) {
    real3 force = make_real3(0, 0, 0);
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        const bool are_full = i < full_atoms && (!EVALUATES_GENERATED || (share->full >> i & 1));
        if (!EVALUATES_BUILT_IN && !are_full)
            continue;
        const real4 atom = cluster->atoms[i];
        const real3 apart = minus(other.position, xyz(atom));
        const real r2 = apart.x * apart.x + (apart.y * apart.y + (apart.z * apart.z + LEAST_R2));
        const Interaction pair = evaluate_pair(evaluator, r2, atom.w * other.weight, are_full,
                                               cluster->prepared[i], other.prepared);
        const bool counts = pair_counts(r2, other.excluded & (1u << i), is_masked);
        tally_pair(tally, pair, apart, counts);
        force = i == 0 ? times(apart, counts ? pair.total.force : 0)
                       : plus_times_if(counts, force, apart, pair.total.force);
        share->forces[i] = plus_times_if(counts, share->forces[i], apart, -pair.total.force);
    }
    return force;
}
