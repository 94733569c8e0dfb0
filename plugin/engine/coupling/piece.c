#include "coupling/piece.h"

#include <math.h>

enum { MOST_SWEEPS = 100, POWER_STEPS = 60 };

Status piece_initialize(Piece *piece, Owner *owner, const ConstraintGraph *graph, int capacity) {
    *piece = (Piece){.graph = graph};
    TRY(index_set_initialize(&piece->atoms, owner, graph->spec.atom_count));
    TRY(index_set_initialize(&piece->constraints, owner, graph->spec.constraint_count));
    TRY(OWN_ARRAY(owner, piece->atom_places, graph->spec.atom_count));
    TRY(OWN_ARRAY(owner, piece->constraint_places, graph->spec.constraint_count));
    return OWN_ARRAY(owner, piece->rows, capacity);
}

static void enter(IndexSet *set, int *places, int index) {
    if (!set->contains[index])
        places[index] = set->count;
    index_set_add(set, index);
}

bool piece_gather(Piece *piece, const int *own, int own_count, int depth, int capacity) {
    const ConstraintGraph *graph = piece->graph;
    index_set_clear(&piece->atoms);
    index_set_clear(&piece->constraints);
    piece->own_atoms = own_count;
    for (int i = 0; i < own_count; i++)
        enter(&piece->atoms, piece->atom_places, own[i]);
    for (int level = 0, next = 0; level < depth; level++) {
        for (const int end = piece->atoms.count; next < end; next++) {
            const int atom = piece->atoms.items[next];
            for (int k = 0; k < graph_degree(graph, atom); k++) {
                enter(&piece->constraints, piece->constraint_places, graph_end(graph, atom, k) / 2);
                enter(&piece->atoms, piece->atom_places, graph_partner(graph, atom, k));
            }
        }
        if (level == 0)
            piece->own_constraints = piece->constraints.count;
        if (piece->atoms.count > capacity || piece->constraints.count > capacity)
            return false;
    }
    return true;
}

// From 0.5 to 1.5 in size, with no pattern that a molecule's symmetry could cancel.
static double irregular(int index) {
    const double fraction = 2 * fmod(0.7548776662 * index * index + 0.3, 1) - 1;
    return fraction + copysign(0.5, fraction);
}

// A constraint that is not in the piece becomes a source for those that share an atom with it.
static void fill_row(Piece *piece, int place, Guess guess) {
    const ConstraintGraph *graph = piece->graph;
    const int constraint = piece->constraints.items[place];
    const int *atoms = graph->spec.constraints[constraint].atoms;
    PieceRow *row = &piece->rows[place];
    *row = (PieceRow){0};
    for (int side = 0; side < 2; side++) {
        const int atom = atoms[side], k = graph_find(graph, atom, atoms[1 - side]);
        for (int l = 0; l < graph_degree(graph, atom); l++) {
            const int other = graph_end(graph, atom, l) / 2;
            const double size = 1 / (graph->spec.masses[atom] * sqrt(graph_inverse_mass(graph, constraint) *
                                                                     graph_inverse_mass(graph, other)));
            if (!piece->constraints.contains[other]) {
                row->source += size * irregular(constraint + 3 * other);
            } else if (l != k) {
                row->columns[row->count] = piece->constraint_places[other];
                row->values[row->count++] = size * graph_cosine(graph, atom, k, l, guess);
            }
        }
    }
}

static double off_diagonal_sum(const Piece *piece, const PieceRow *row) {
    double sum = 0;
    for (int i = 0; i < row->count; i++)
        sum += row->values[i] * piece->rows[row->columns[i]].solution;
    return sum;
}

// Gauss and Seidel's sweeps from the rim inwards, until what arrives has settled.
double piece_leak(Piece *piece) {
    for (int place = 0; place < piece->constraints.count; place++)
        fill_row(piece, place, GUESS_STRAIGHT);
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double leak = 0, change = 0;
        for (int place = piece->constraints.count - 1; place >= 0; place--) {
            PieceRow *row = &piece->rows[place];
            const double solution = row->source - off_diagonal_sum(piece, row);
            if (place < piece->own_constraints) {
                leak += fabs(solution);
                change += fabs(solution - row->solution);
            }
            row->solution = solution;
        }
        if (change <= 0.02 * leak)
            return leak;
    }
    return 1;
}

// The power method, on 1 less that matrix, whose eigenvalues lie between 0 and 1.
double piece_least_eigenvalue(Piece *piece) {
    const int count = piece->constraints.count;
    for (int place = 0; place < count; place++) {
        fill_row(piece, place, GUESS_USUAL);
        piece->rows[place].solution = irregular(place);
    }
    double eigenvalue = 1;
    for (int step = 0; step < POWER_STEPS; step++) {
        double energy = 0, norm = 0;
        for (PieceRow *row = piece->rows; row < piece->rows + count; row++) {
            double size = 1;
            for (int i = 0; i < row->count; i++)
                size += fabs(row->values[i]);
            row->product = (row->solution + off_diagonal_sum(piece, row)) / size;
            energy += size * row->solution * row->product;
            norm += size * row->solution * row->solution;
        }
        if (norm == 0)
            break;
        eigenvalue = energy / norm;
        for (PieceRow *row = piece->rows; row < piece->rows + count; row++)
            row->solution -= row->product;
    }
    return eigenvalue;
}
