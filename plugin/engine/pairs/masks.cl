// Which of a cluster's atoms have no pair with a listed atom.
#include "pairs/cluster.cl"
#include "pairs/domains.cl"

#define ALL_EXCLUDED 0xffu
#define FILTER_WORDS 128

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

FUNCTION void fill_filter(LOCAL uint *filter, int cluster, ExclusionLookup lookup) {
    for (int word = LANE; word < FILTER_WORDS; word += LANES)
        filter[word] = 0;
    SYNC_LANES();
    const int helpers = divide_up(LANES, CLUSTER_SIZE);
    for (int i = LANE / helpers; i < CLUSTER_SIZE; i += LANES / helpers) {
        const int slot = cluster * CLUSTER_SIZE + i, atom = lookup.slot_atoms[slot];
        if (atom < 0)
            continue;
        add_to_filter(filter, slot);
        const int end = lookup.exclusion_starts[atom + 1];
        for (int k = lookup.exclusion_starts[atom] + LANE % helpers; k < end; k += helpers)
            add_to_filter(filter, lookup.slots[lookup.exclusions[k]]);
    }
    SYNC_LANES();
}

// A bit for each exclusion, each pair of another device, and each pair that the cluster would compute twice.
FUNCTION uint exclusion_mask(uint entry, int cluster, Ownership ownership, ExclusionLookup lookup) {
    const int slot = entry_slot(entry), atom = lookup.slot_atoms[slot];
    const bool is_own = slot / CLUSTER_SIZE == cluster && entry >> SLOT_BITS == HOME_IMAGE;
    uint mask = is_own ? ALL_EXCLUDED << (slot % CLUSTER_SIZE) : 0;
    for (int k = lookup.exclusion_starts[atom]; k < lookup.exclusion_starts[atom + 1]; k++) {
        const uint place = (uint)(lookup.slots[lookup.exclusions[k]] - cluster * CLUSTER_SIZE);
        mask |= place < CLUSTER_SIZE ? 1u << place : 0;
    }
    return mask | foreign_mask(ownership, slot, lookup.slot_atoms, lookup.domains);
}
