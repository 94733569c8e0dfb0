// Constraints as a graph of atoms, with what is known of the angles between them before there are positions.
#pragma once

#include "base/owner.h"
#include "coupling/layout.h"

#include <stdbool.h>

typedef struct Constraint {
    int atoms[2];
    double length;
} Constraint;

// A harmonic angle at the second atom, in radians and kJ/mol/rad^2.
typedef struct RestAngle {
    int atoms[3];
    double angle, stiffness;
} RestAngle;

// The constraints join different atoms with masses, and none is repeated.
typedef struct GraphSpec {
    int atom_count, constraint_count, angle_count;
    const double *masses;
    const Constraint *constraints;
    const RestAngle *angles;
} GraphSpec;

// An end is twice its constraint's index, plus 1 if it is at the second atom.
typedef struct ConstraintGraph {
    GraphSpec spec;
    int *starts, *ends; // the ends at atom i are those from starts[i] up to starts[i + 1]
    // For each entry of `ends`: the cosine of its angle with each end at that atom, or NaN if it is unknown.
    double (*cosines)[MOST_DEGREE];
} ConstraintGraph;

// STATUS_UNSUPPORTED for an atom with too many constraints. What `spec` points to must outlive the graph.
Status graph_initialize(ConstraintGraph *graph, Owner *owner, const GraphSpec *spec);

static inline int graph_degree(const ConstraintGraph *graph, int atom) {
    return graph->starts[atom + 1] - graph->starts[atom];
}

static inline int graph_end(const ConstraintGraph *graph, int atom, int k) {
    return graph->ends[graph->starts[atom] + k];
}

static inline int graph_partner(const ConstraintGraph *graph, int atom, int k) {
    const int end = graph_end(graph, atom, k);
    return graph->spec.constraints[end / 2].atoms[1 - end % 2];
}

// Which of the atom's constraints goes to `partner`; negative if none does.
int graph_find(const ConstraintGraph *graph, int atom, int partner);

// 1/m + 1/m of its two atoms.
double graph_inverse_mass(const ConstraintGraph *graph, int constraint);

// What stands in for an unknown angle.
typedef enum Guess {
    GUESS_USUAL,   // the constraints spread out evenly
    GUESS_STRAIGHT // they lie on a line, along which a push reaches farthest
} Guess;

// Of the angle between two of the atom's constraints.
double graph_cosine(const ConstraintGraph *graph, int atom, int k, int l, Guess guess);
