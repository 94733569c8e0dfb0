#include "coupling/regularity.h"

#include "base/index_set.h"

#include <math.h>

// Of the area or the volume that an atom's two or three unit vectors span.
static const double LEAST_SPAN = 0.1;
// A partner that is this much heavier is as good as fixed.
static const double GREATEST_MASS_RATIO = 1e3;

// Whether the constraints that the atom still has are independent of all that remain without it.
static bool can_remove(const ConstraintGraph *graph, const IndexSet *removed, int atom) {
    int left[MOST_DEGREE], count = 0;
    for (int k = 0; k < graph_degree(graph, atom); k++)
        if (!removed->contains[graph_partner(graph, atom, k)])
            left[count++] = k;
    if (count < 2 || count > 3)
        return count < 2;
    double cosines[3] = {0};
    int triangles = 0;
    for (int i = 0; i < count * (count - 1) / 2; i++) {
        const int k = left[i], l = left[(i + 1) % count];
        if (graph_find(graph, graph_partner(graph, atom, k), graph_partner(graph, atom, l)) >= 0) {
            cosines[i] = graph_cosine(graph, atom, k, l, GUESS_USUAL);
            triangles++;
        }
    }
    const double a = cosines[0], b = cosines[1], c = cosines[2];
    const bool is_wide = 1 - a * a - b * b - c * c + 2 * a * b * c > LEAST_SPAN * LEAST_SPAN;
    // Three constraints with only some of their angles fixed may well lie in a plane.
    return is_wide && (count == 2 || triangles == 0 || triangles == 3);
}

static Status peel(const ConstraintGraph *graph, Owner *owner) {
    IndexSet removed = {0};
    TRY(index_set_initialize(&removed, owner, graph->spec.atom_count));
    for (int atom = 0, followed = 0; atom < graph->spec.atom_count; atom++) {
        if (can_remove(graph, &removed, atom))
            index_set_add(&removed, atom);
        for (; followed < removed.count; followed++)
            for (int k = 0; k < graph_degree(graph, removed.items[followed]); k++) {
                const int partner = graph_partner(graph, removed.items[followed], k);
                if (can_remove(graph, &removed, partner))
                    index_set_add(&removed, partner);
            }
    }
    for (int atom = 0; atom < graph->spec.atom_count; atom++)
        if (!removed.contains[atom])
            return status_fail(STATUS_UNSUPPORTED,
                               "the constraints around particle %d may be redundant, or hold it in a plane",
                               atom);
    return STATUS_OK;
}

// The peeling can take such a triangle for part of a wide tetrahedron's base.
static Status check_triangles(const ConstraintGraph *graph, int atom) {
    for (int k = 0; k < graph_degree(graph, atom); k++)
        for (int l = 0; l < k; l++)
            if (graph_find(graph, graph_partner(graph, atom, k), graph_partner(graph, atom, l)) >= 0 &&
                graph_cosine(graph, atom, k, l, GUESS_USUAL) <= -sqrt(1 - LEAST_SPAN * LEAST_SPAN))
                return status_fail(STATUS_UNSUPPORTED, "the rigid triangle of particle %d is nearly a line",
                                   atom);
    return STATUS_OK;
}

static Status check_masses(const ConstraintGraph *graph, int atom) {
    const double *masses = graph->spec.masses;
    int fixed = 0;
    for (int k = 0; k < graph_degree(graph, atom); k++)
        fixed += masses[graph_partner(graph, atom, k)] > GREATEST_MASS_RATIO * masses[atom];
    return fixed < 3 ? STATUS_OK
                     : status_fail(STATUS_UNSUPPORTED, "particle %d is constrained to three far heavier ones",
                                   atom);
}

Status regularity_check(const ConstraintGraph *graph) {
    for (int atom = 0; atom < graph->spec.atom_count; atom++) {
        TRY(check_triangles(graph, atom));
        TRY(check_masses(graph, atom));
    }
    Owner owner = {0};
    const Status status = peel(graph, &owner);
    owner_release(&owner);
    return status;
}
