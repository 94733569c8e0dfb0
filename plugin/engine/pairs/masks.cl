// Which of a cluster's atoms a listed atom must not meet.
#include "pairs/cluster.cl"
#include "pairs/domains.cl"

#define ALL_EXCLUDED 0xffu
#define SUSPECT_WORDS 128

typedef struct Topology {
    GLOBAL const int *slots, *slot_atoms, *exclusion_starts, *exclusions, *domains;
} Topology;

// The suspects are a hash set of the slots that may need a mask for an exclusion.
FUNCTION void mark_suspect(LOCAL uint *suspects, uint slot) {
    ATOMIC_OR(&suspects[slot / 32 % SUSPECT_WORDS], 1u << (slot % 32));
}

FUNCTION bool is_suspect(LOCAL const uint *suspects, uint slot) {
    return suspects[slot / 32 % SUSPECT_WORDS] >> (slot % 32) & 1;
}

FUNCTION void find_suspects(LOCAL uint *suspects, int cluster, Topology topology) {
    for (int word = LANE; word < SUSPECT_WORDS; word += LANES)
        suspects[word] = 0;
    SYNC_LANES();
    const int helpers = divide_up(LANES, CLUSTER_SIZE);
    for (int i = LANE / helpers; i < CLUSTER_SIZE; i += LANES / helpers) {
        const int slot = cluster * CLUSTER_SIZE + i, atom = topology.slot_atoms[slot];
        if (atom < 0)
            continue;
        mark_suspect(suspects, slot);
        const int end = topology.exclusion_starts[atom + 1];
        for (int k = topology.exclusion_starts[atom] + LANE % helpers; k < end; k += helpers)
            mark_suspect(suspects, topology.slots[topology.exclusions[k]]);
    }
    SYNC_LANES();
}

// A bit for each exclusion, each pair of another device, and each pair that the cluster would meet twice.
FUNCTION uint exclusion_mask(uint entry, int cluster, Ownership ownership, Topology topology) {
    const int slot = entry_slot(entry), atom = topology.slot_atoms[slot];
    const bool is_own = slot / CLUSTER_SIZE == cluster && entry >> SLOT_BITS == HOME_IMAGE;
    uint mask = is_own ? ALL_EXCLUDED << (slot % CLUSTER_SIZE) : 0;
    for (int k = topology.exclusion_starts[atom]; k < topology.exclusion_starts[atom + 1]; k++) {
        const uint place = (uint)(topology.slots[topology.exclusions[k]] - cluster * CLUSTER_SIZE);
        mask |= place < CLUSTER_SIZE ? 1u << place : 0;
    }
    return mask | foreign_mask(ownership, slot, topology.slot_atoms, topology.domains);
}
