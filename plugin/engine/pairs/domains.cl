// With several devices, each atom has a domain, and a pair belongs to the lower of its atoms' domains. So
// each pair is on exactly one device, however each has sorted the atoms and whenever it built its list.
#include "atoms/layout.h"

// A bit for each atom of a cluster.
typedef struct Ownership {
    uint present, lower, own; // not padding; of a lower domain than this device's; of this device's
} Ownership;

FUNCTION Ownership ownership_of(int cluster, GLOBAL const int *RESTRICT slot_atoms,
                                GLOBAL const int *RESTRICT domains) {
    Ownership ownership = {0, 0, 0};
    for (int i = 0; i < CLUSTER_SIZE && DOMAIN_COUNT > 1; i++) {
        const int atom = slot_atoms[cluster * CLUSTER_SIZE + i];
        if (atom >= 0) {
            ownership.present |= 1u << i;
            ownership.lower |= (uint)(domains[atom] < OWN_DOMAIN) << i;
            ownership.own |= (uint)(domains[atom] == OWN_DOMAIN) << i;
        }
    }
    return ownership;
}

// The cluster's atoms whose pair with the atom in this slot is another device's.
FUNCTION uint foreign_mask(Ownership ownership, int slot, GLOBAL const int *RESTRICT slot_atoms,
                           GLOBAL const int *RESTRICT domains) {
    if (DOMAIN_COUNT == 1)
        return 0;
    const int domain = domains[max(slot_atoms[slot], 0)];
    return domain < OWN_DOMAIN    ? ownership.present
           : domain == OWN_DOMAIN ? ownership.lower
                                  : ownership.present & ~ownership.own;
}

FUNCTION bool is_all_foreign(Ownership ownership, uint mask) {
    return DOMAIN_COUNT > 1 && mask == ownership.present;
}
