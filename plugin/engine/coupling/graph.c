#include "coupling/graph.h"

#include <math.h>

static const double THERMAL_ENERGY = 3; // kJ/mol, at 360 K
// A softer angle may be anywhere, for all that a halo can rely on.
static const double LEAST_STIFFNESS = 60;
// A right angle passes nothing on, but no angle stays exactly there.
static const double LEAST_COSINE = 0.3;
// Two constraints this close make about the same angle with any third.
static const double PARALLEL_COSINE = 0.8;

int graph_find(const ConstraintGraph *graph, int atom, int partner) {
    for (int k = 0; k < graph_degree(graph, atom); k++)
        if (graph_partner(graph, atom, k) == partner)
            return k;
    return -1;
}

double graph_inverse_mass(const ConstraintGraph *graph, int constraint) {
    const int *atoms = graph->spec.constraints[constraint].atoms;
    return 1 / graph->spec.masses[atoms[0]] + 1 / graph->spec.masses[atoms[1]];
}

static double length_of(const ConstraintGraph *graph, int atom, int k) {
    return graph->spec.constraints[graph_end(graph, atom, k) / 2].length;
}

static void set_cosine(ConstraintGraph *graph, int atom, int k, int l, double cosine) {
    graph->cosines[graph->starts[atom] + k][l] = graph->cosines[graph->starts[atom] + l][k] = cosine;
}

static void note_angle(ConstraintGraph *graph, const RestAngle *angle) {
    const int atom = angle->atoms[1];
    const int k = graph_find(graph, atom, angle->atoms[0]), l = graph_find(graph, atom, angle->atoms[2]);
    if (k < 0 || l < 0 || k == l || !(angle->stiffness >= LEAST_STIFFNESS))
        return;
    // Three or more angles at an atom can't all open at once, but one alone can.
    const double swing = graph_degree(graph, atom) == 2 ? 2 * sqrt(THERMAL_ENERGY / angle->stiffness) : 0;
    const double size = hypot(cos(angle->angle), swing * sin(angle->angle));
    set_cosine(graph, atom, k, l, copysign(fmax(size, LEAST_COSINE), cos(angle->angle)));
}

static void note_triangles(ConstraintGraph *graph, int atom) {
    for (int k = 0; k < graph_degree(graph, atom); k++)
        for (int l = 0; l < k; l++) {
            const int partner = graph_partner(graph, atom, k);
            const int third = graph_find(graph, partner, graph_partner(graph, atom, l));
            if (third < 0)
                continue;
            const double a = length_of(graph, atom, k), b = length_of(graph, atom, l),
                         c = length_of(graph, partner, third);
            set_cosine(graph, atom, k, l, (a * a + b * b - c * c) / (2 * a * b));
        }
}

// As from a carbon to the hydrogen of its hydroxyl group, which turns about the bond to the oxygen.
static void note_turning(ConstraintGraph *graph, int atom) {
    const int degree = graph_degree(graph, atom);
    double(*cosines)[MOST_DEGREE] = graph->cosines + graph->starts[atom];
    for (int k = 0; k < degree; k++)
        for (int axis = 0; axis < degree; axis++)
            for (int l = 0; l < degree && axis != k && cosines[k][axis] > PARALLEL_COSINE; l++)
                if (isnan(cosines[k][l]))
                    set_cosine(graph, atom, k, l, cosines[k][axis] * cosines[axis][l]);
}

static Status list_ends(ConstraintGraph *graph) {
    const GraphSpec *spec = &graph->spec;
    for (int end = 0; end < 2 * spec->constraint_count; end++) {
        const int atom = spec->constraints[end / 2].atoms[end % 2];
        if (++graph->starts[atom] > MOST_DEGREE)
            return status_fail(STATUS_UNSUPPORTED, "particle %d has more than %d constraints", atom,
                               MOST_DEGREE);
    }
    for (int atom = 0; atom < spec->atom_count; atom++)
        graph->starts[atom + 1] += graph->starts[atom];
    for (int end = 2 * spec->constraint_count - 1; end >= 0; end--)
        graph->ends[--graph->starts[spec->constraints[end / 2].atoms[end % 2]]] = end;
    return STATUS_OK;
}

Status graph_initialize(ConstraintGraph *graph, Owner *owner, const GraphSpec *spec) {
    *graph = (ConstraintGraph){.spec = *spec};
    TRY(OWN_ARRAY(owner, graph->starts, spec->atom_count + 1));
    TRY(OWN_ARRAY(owner, graph->ends, 2 * spec->constraint_count));
    TRY(OWN_ARRAY(owner, graph->cosines, 2 * spec->constraint_count));
    TRY(list_ends(graph));
    for (int atom = 0; atom < spec->atom_count; atom++)
        for (int k = 0; k < graph_degree(graph, atom); k++)
            for (int l = 0; l <= k; l++)
                set_cosine(graph, atom, k, l, k == l ? 1 : NAN);
    for (int i = 0; i < spec->angle_count; i++)
        note_angle(graph, &spec->angles[i]);
    for (int atom = 0; atom < spec->atom_count; atom++) {
        note_triangles(graph, atom);
        note_turning(graph, atom);
    }
    return STATUS_OK;
}

static bool knows_all_angles(const ConstraintGraph *graph, int atom) {
    for (int k = 0; k < graph_degree(graph, atom); k++)
        for (int l = 0; l < k; l++)
            if (isnan(graph->cosines[graph->starts[atom] + k][l]))
                return false;
    return true;
}

double graph_cosine(const ConstraintGraph *graph, int atom, int k, int l, Guess guess) {
    if (guess == GUESS_STRAIGHT && !knows_all_angles(graph, atom))
        return (k + l) % 2 ? -1 : 1;
    const double known = graph->cosines[graph->starts[atom] + k][l];
    return isnan(known) ? -1 / fmax(2, graph_degree(graph, atom) - 1) : known;
}
