// The division of coupled constraints among blocks.
#include "coupling/partition.h"
#include "support/check.h"

enum { CARBONS = 16700, ATOMS = 3 * CARBONS, LARGEST_BLOCK = 1024 };

static double masses[ATOMS];
static Constraint constraints[ATOMS];
static RestAngle angles[6 * CARBONS];

// Polyethylene, in which each carbon is followed by its hydrogens.
static GraphSpec chain(int carbons, bool has_angles) {
    GraphSpec spec = {3 * carbons, 0, 0, masses, constraints, angles};
    for (int carbon = 0; carbon < 3 * carbons; carbon += 3) {
        const int partners[] = {carbon - 3, carbon + 1, carbon + 2, carbon + 3};
        masses[carbon] = 12;
        masses[carbon + 1] = masses[carbon + 2] = 1;
        for (int k = 1; k < 4 && partners[k] < spec.atom_count; k++) {
            constraints[spec.constraint_count++] = (Constraint){{carbon, partners[k]}, k < 3 ? 0.11 : 0.15};
            for (int l = carbon == 0; l < k && has_angles; l++)
                angles[spec.angle_count++] = (RestAngle){{partners[k], carbon, partners[l]}, 1.91, 400};
        }
    }
    return spec;
}

static bool block_has(const Partition *partition, int block, const Constraint *constraint) {
    const int first = block * partition->block_size;
    const CoupledThread *threads = partition->threads + first;
    for (int place = 0; place < partition->block_size; place++)
        if (threads[threads[place].ends[0]].atom == constraint->atoms[0] &&
            threads[threads[place].ends[1]].atom == constraint->atoms[1])
            return partition->lengths[first + place] == constraint->length;
    return false;
}

static void check_divided(GraphSpec spec, bool has_halos) {
    Partition partition = {0};
    CHECK_OK(partition_find(&spec, LARGEST_BLOCK, &partition));
    CHECK(partition.has_halos == has_halos && partition.most_degree == 4 && partition.most_links == 6);
    CHECK(partition.block_count * partition.block_size <= 4 * spec.atom_count);
    for (int i = 0; i < spec.constraint_count; i++) {
        const int *atoms = constraints[i].atoms;
        for (int side = 0; side < 2; side++) {
            const int *own = partition.atom_threads[atoms[side]],
                      *other = partition.atom_threads[atoms[1 - side]];
            const int block = own[0] / partition.block_size;
            CHECK(partition.threads[own[0]].atom == atoms[side] &&
                  block_has(&partition, block, &constraints[i]));
            if (other[0] / partition.block_size != block)
                CHECK(own[1] >= 0 && partition.threads[own[1]].atom == atoms[side]);
        }
    }
    owner_release(&partition.owner);
}

int main(void) {
    check_divided(chain(CARBONS, true), true);
    check_divided(chain(300, false), false);

    const GraphSpec floppy = chain(400, false);
    Partition partition = {0};
    CHECK_FAILS(partition_find(&floppy, LARGEST_BLOCK, &partition), STATUS_UNSUPPORTED, "no harmonic angles");
    owner_release(&partition.owner);
    return 0;
}
