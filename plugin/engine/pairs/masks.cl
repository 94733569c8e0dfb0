// Which of a cluster's atoms have no pair with a listed atom.
#include "pairs/cluster.cl"
#include "pairs/domains.cl"

#define ALL_EXCLUDED 0xffu
#define FILTER_WORDS 128
#define PARTNER_BATCH 4 // whose loads are in flight together

typedef struct ExclusionLookup {
    GLOBAL const int *slots, *slot_atoms, *exclusion_starts, *exclusions, *domains;
} ExclusionLookup;

// The filter has a bit for each slot that may have an exclusion with the cluster. Slots share bits, so it can
// err only by asking for a mask that is empty.
FUNCTION void add_to_filter(LOCAL uint *filter, uint slot) {
    ATOMIC_OR(&filter[slot / 32 % FILTER_WORDS], 1u << (slot % 32));
}

FUNCTION bool may_be_excluded(LOCAL const uint *filter, uint slot) {
    return filter[slot / 32 % FILTER_WORDS] >> (slot % 32) & 1;
}

// The slots of a batch of exclusions. Those past the end repeat the last.
FUNCTION void load_partners(ExclusionLookup lookup, int first, int step, int end, uint *partners) {
    UNROLL for (int n = 0; n < PARTNER_BATCH; n++) {
        partners[n] = (uint)lookup.slots[lookup.exclusions[min(first + n * step, end - 1)]];
    }
}

FUNCTION void fill_filter(LOCAL uint *filter, LOCAL Votes *votes, int cluster, ExclusionLookup lookup) {
    for (int word = LANE; word < FILTER_WORDS; word += LANES)
        filter[word] = 0;
    SYNC_LANES();
    const int helpers = divide_up(LANES, CLUSTER_SIZE);
    NO_UNROLL for (int first = 0; first < CLUSTER_SIZE; first += LANES / helpers) {
        const int slot = cluster * CLUSTER_SIZE + first + LANE / helpers, atom = lookup.slot_atoms[slot];
        add_to_filter(filter, slot);
        // Padding's atom is -1, which makes this range empty.
        const int begin = lookup.exclusion_starts[max(atom, 0)], end = lookup.exclusion_starts[atom + 1];
        // After a loop of atomics that lanes leave one by one, NVIDIA's compiler never trusts them to be in
        // step.
        NO_UNROLL for (int k = begin + LANE % helpers; ballot(votes, k < end); k += PARTNER_BATCH * helpers) {
            if (k >= end)
                continue;
            uint partners[PARTNER_BATCH];
            load_partners(lookup, k, helpers, end, partners);
            UNROLL for (int n = 0; n < PARTNER_BATCH; n++) {
                add_to_filter(filter, partners[n]);
            }
        }
    }
    SYNC_LANES();
}

// A bit for each exclusion, each pair of another device, and each pair that the cluster would compute twice.
FUNCTION uint exclusion_mask(uint entry, int cluster, Ownership ownership, ExclusionLookup lookup) {
    const int slot = (int)entry_slot(entry), atom = lookup.slot_atoms[slot];
    const bool is_own = slot / CLUSTER_SIZE == cluster && entry >> SLOT_BITS == HOME_IMAGE;
    uint mask = is_own ? ALL_EXCLUDED << (slot % CLUSTER_SIZE) : 0;
    const int end = lookup.exclusion_starts[atom + 1];
    NO_UNROLL for (int k = lookup.exclusion_starts[atom]; k < end; k += PARTNER_BATCH) {
        uint partners[PARTNER_BATCH];
        load_partners(lookup, k, 1, end, partners);
        UNROLL for (int n = 0; n < PARTNER_BATCH; n++) {
            const uint place = partners[n] - (uint)(cluster * CLUSTER_SIZE);
            mask |= place < CLUSTER_SIZE ? 1u << place : 0;
        }
    }
    return mask | foreign_mask(ownership, slot, lookup.slot_atoms, lookup.domains);
}
