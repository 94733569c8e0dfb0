#include "step/constraint_groups.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PARTNERS = MOST_GROUP_ATOMS - 1, UNPLACED = -1 };

// The least sine of a triangle's largest angle. The equations of a straight one are singular.
static const double LEAST_SINE = 0.1;
// Of a leaf's mass to its centre's, in a large star. Beyond it, that solver loses all of a float's digits.
static const double GREATEST_MASS_RATIO = 1e3;

typedef struct Node {
    int degree, partners[MAX_PARTNERS];
    double lengths[MAX_PARTNERS];
    int head; // the first atom of its constraint group
    const AverageSite *carried;
    bool is_site;
} Node;

static Status refuse(int atom) {
    return status_fail(STATUS_UNSUPPORTED,
                       "the constraints of particle %d form neither a triangle nor a centre with up to seven "
                       "others, as with AllBonds or HAngles",
                       atom);
}

// Zero if they are not joined.
static double length_between(const Node *node, int partner) {
    for (int i = 0; i < node->degree; i++)
        if (node->partners[i] == partner)
            return node->lengths[i];
    return 0;
}

static Status join(const Topology *topology, const Constraint *constraint, Node *nodes) {
    const int *atoms = constraint->atoms;
    const bool is_fixed = topology->masses[atoms[0]] == 0, is_other_fixed = topology->masses[atoms[1]] == 0;
    if (is_fixed && is_other_fixed)
        return STATUS_OK;
    if (is_fixed || is_other_fixed || atoms[0] == atoms[1] || !(constraint->length > 0) ||
        length_between(&nodes[atoms[0]], atoms[1]) != 0)
        return status_fail(STATUS_UNSUPPORTED,
                           "the constraint between particles %d and %d is repeated or cannot be met",
                           atoms[0], atoms[1]);
    for (int end = 0; end < 2; end++) {
        Node *node = &nodes[atoms[end]];
        if (node->degree == MAX_PARTNERS)
            return refuse(atoms[end]);
        node->partners[node->degree] = atoms[1 - end];
        node->lengths[node->degree++] = constraint->length;
    }
    return STATUS_OK;
}

static bool is_triangle(const Node *nodes, const Node *node) {
    return node->degree == 2 && nodes[node->partners[0]].degree == 2 &&
           nodes[node->partners[1]].degree == 2 &&
           length_between(&nodes[node->partners[0]], node->partners[1]) != 0;
}

static bool is_centre(const Node *nodes, const Node *node) {
    for (int i = 0; i < node->degree; i++)
        if (nodes[node->partners[i]].degree != 1)
            return false;
    return true;
}

static bool is_straight(const Node *nodes, const Node *node) {
    const double a = node->lengths[0], b = node->lengths[1],
                 c = length_between(&nodes[node->partners[0]], node->partners[1]);
    const double shorter_two = a * b * c / fmax(a, fmax(b, c));
    const double area_times_4 = sqrt((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c));
    return !(area_times_4 > 2 * shorter_two * LEAST_SINE);
}

static Status find_heads(const Topology *topology, Node *nodes) {
    for (int i = 0; i < topology->constraint_count; i++)
        TRY(join(topology, &topology->constraints[i], nodes));
    for (int atom = 0; atom < topology->atom_count; atom++)
        nodes[atom].head = UNPLACED;
    for (int atom = 0; atom < topology->atom_count; atom++) {
        Node *node = &nodes[atom];
        if (node->head != UNPLACED || !(is_triangle(nodes, node) || is_centre(nodes, node)))
            continue;
        if (is_triangle(nodes, node) && is_straight(nodes, node))
            return status_fail(STATUS_UNSUPPORTED, "the rigid triangle of particle %d is nearly a line",
                               atom);
        node->head = atom;
        for (int i = 0; i < node->degree; i++) {
            nodes[node->partners[i]].head = atom;
            if (node->degree >= ROW_ATOMS &&
                topology->masses[node->partners[i]] > GREATEST_MASS_RATIO * topology->masses[atom])
                return status_fail(
                    STATUS_UNSUPPORTED,
                    "particle %d has more than three constraints, and one to a far heavier particle", atom);
        }
    }
    for (int atom = 0; atom < topology->atom_count; atom++)
        if (nodes[atom].head == UNPLACED)
            return refuse(atom);
    return STATUS_OK;
}

// Whether every site has found a constraint group of its own that holds all its parents, and has one row.
static bool attach_sites(const Topology *topology, Node *nodes) {
    for (int i = 0; i < topology->site_count; i++)
        nodes[topology->sites[i].atom].is_site = true;
    for (int i = 0; i < topology->site_count; i++) {
        const AverageSite *site = &topology->sites[i];
        const int head = nodes[site->parents[0]].head;
        for (int parent = 0; parent < site->parent_count; parent++)
            if (nodes[site->parents[parent]].head != head || nodes[site->parents[parent]].is_site)
                return false;
        if (nodes[head].carried || nodes[head].degree >= ROW_ATOMS)
            return false;
        nodes[head].carried = site;
    }
    return !topology->has_other_sites;
}

static void fill(const Node *nodes, int head, ConstraintGroups *groups, int index) {
    const Node *node = &nodes[head];
    int *atoms = groups->atoms[index];
    atoms[0] = head;
    for (int k = 1; k <= node->degree; k++) {
        const int row = index + k / ROW_ATOMS * groups->count;
        groups->atoms[row][k % ROW_ATOMS] = node->partners[k - 1];
        groups->squares[row][k < ROW_ATOMS ? k - 1 : k - ROW_ATOMS] =
            node->lengths[k - 1] * node->lengths[k - 1];
    }
    if (is_triangle(nodes, node)) {
        atoms[3] = TRIANGLE;
        groups->squares[index][2] = pow(length_between(&nodes[atoms[1]], atoms[2]), 2);
    }
    const AverageSite *site = groups->has_sites ? node->carried : NULL;
    if (!site)
        return;
    groups->sites[index] = site->atom;
    for (int parent = 0; parent < site->parent_count; parent++)
        for (int k = 0; k < ROW_ATOMS; k++)
            if (atoms[k] == site->parents[parent])
                groups->weights[index][k] += site->weights[parent];
}

static bool leads_group(const Node *nodes, int atom, const ConstraintGroups *groups) {
    return nodes[atom].head == atom && !(groups->has_sites && nodes[atom].is_site);
}

static Status divide(const Topology *topology, Node *nodes, ConstraintGroups *groups) {
    TRY(find_heads(topology, nodes));
    groups->leaves_sites = !attach_sites(topology, nodes);
    groups->has_sites = topology->site_count > 0 && !groups->leaves_sites;
    groups->atom_count = topology->atom_count;
    groups->most_atoms = ROW_ATOMS;
    int count = 0;
    for (int atom = 0; atom < topology->atom_count; atom++) {
        count += leads_group(nodes, atom, groups);
        groups->total_mass += topology->masses[atom];
        if (nodes[atom].degree >= groups->most_atoms)
            groups->most_atoms = 1 + nodes[atom].degree;
    }
    groups->count = (count + UPDATE_BLOCK - 1) / UPDATE_BLOCK * UPDATE_BLOCK;
    groups->row_count = groups->count * (groups->most_atoms > ROW_ATOMS ? 2 : 1);
    TRY(ALLOCATE(groups->atoms, groups->row_count));
    TRY(ALLOCATE(groups->squares, groups->row_count));
    TRY(ALLOCATE(groups->sites, groups->count));
    TRY(ALLOCATE(groups->weights, groups->count));
    for (int index = 0; index < groups->count; index++)
        groups->sites[index] = NO_ATOM;
    for (int row = 0; row < groups->row_count; row++)
        for (int k = 0; k < ROW_ATOMS; k++)
            groups->atoms[row][k] = NO_ATOM;
    for (int atom = 0, index = 0; atom < topology->atom_count; atom++)
        if (leads_group(nodes, atom, groups))
            fill(nodes, atom, groups, index++);
    return STATUS_OK;
}

Status constraint_groups_find(const Topology *topology, ConstraintGroups *groups) {
    Node *nodes = NULL;
    TRY(ALLOCATE(nodes, topology->atom_count));
    const Status status = divide(topology, nodes, groups);
    free(nodes);
    return status;
}

void constraint_groups_release(ConstraintGroups *groups) {
    free((void *)groups->atoms);
    free((void *)groups->squares);
    free(groups->sites);
    free((void *)groups->weights);
    *groups = (ConstraintGroups){0};
}
