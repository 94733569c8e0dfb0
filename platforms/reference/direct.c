#include "reference/direct.h"

#include "reference/pair.h"
#include "reference/potential.h"

Status direct_create(Owner *owner, int particle_count, Direct *direct) {
    TRY(cells_create(owner, particle_count, &direct->cells));
    return OWN_ARRAY(owner, direct->excluded, particle_count);
}

static void add_partners(const Direct *direct, Sum *sum, const CellAtom *atom, Range partners) {
    const ModelSpec *spec = &sum->model->spec;
    const Box *box = method_is_periodic(spec->method) ? &sum->box : NULL;
    const double limit = squared_cutoff(spec);
    double coulomb = 0, lennard_jones = 0;
    for (int slot = partners.begin; slot < partners.end; slot++) {
        const CellAtom *other = &direct->cells.atoms[slot];
        double delta[3];
        const double r2 = separation(box, atom->position, other->position, delta);
        if (r2 > limit || direct->excluded[other->index])
            continue;
        const PairTerms pair = potential_of_pair(sum->model, atom->index, other->index, sqrt(r2));
        coulomb += pair.coulomb.energy;
        lennard_jones += pair.lennard_jones.energy;
        add_pair_force(sum, atom->index, other->index, pair.coulomb.force + pair.lennard_jones.force, delta);
    }
    sum->totals.coulomb += coulomb;
    sum->totals.lennard_jones += lennard_jones;
}

static void add_pairs(Direct *direct, Sum *sum) {
    cells_fill(&direct->cells, sum);
    for (int slot = 0; slot < direct->cells.count;) {
        Range ranges[CELL_MAX_NEIGHBOURS];
        const int range_count = cells_neighbourhood(&direct->cells, slot, ranges);
        for (; slot < ranges[0].end; slot++) {
            const CellAtom *atom = &direct->cells.atoms[slot];
            ranges[0].begin = slot + 1;
            mark_exclusions(direct->excluded, sum->model, atom->index, true);
            for (int i = 0; i < range_count; i++)
                add_partners(direct, sum, atom, ranges[i]);
            mark_exclusions(direct->excluded, sum->model, atom->index, false);
        }
    }
}

static void add_exceptions(Sum *sum) {
    const ModelSpec *spec = &sum->model->spec;
    const Box *box = spec->periodic_exceptions ? &sum->box : NULL;
    for (int index = 0; index < spec->exception_count; index++) {
        const int i = spec->exceptions[index].atoms[0], j = spec->exceptions[index].atoms[1];
        double delta[3];
        const double r = sqrt(separation(box, sum->positions[i], sum->positions[j], delta));
        const PairTerms pair = potential_of_exception(sum->model, index, r);
        sum->totals.coulomb += pair.coulomb.energy;
        sum->totals.lennard_jones += pair.lennard_jones.energy;
        add_pair_force(sum, i, j, pair.coulomb.force + pair.lennard_jones.force, delta);
    }
}

void direct_add(Direct *direct, Sum *sum) {
    add_pairs(direct, sum);
    add_exceptions(sum);
}
