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
    int head; // the centre of its constraint group, or the first atom of its triangle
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
            if (node->degree > FEW_CONSTRAINTS &&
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

// Whether every site has found a constraint group of its own that holds all its parents, and is no large
// star.
static bool attach_sites(const Topology *topology, Node *nodes) {
    for (int i = 0; i < topology->site_count; i++)
        nodes[topology->sites[i].atom].is_site = true;
    for (int i = 0; i < topology->site_count; i++) {
        const AverageSite *site = &topology->sites[i];
        const int head = nodes[site->parents[0]].head;
        for (int parent = 0; parent < site->parent_count; parent++)
            if (nodes[site->parents[parent]].head != head || nodes[site->parents[parent]].is_site)
                return false;
        if (nodes[head].carried || nodes[head].degree > FEW_CONSTRAINTS)
            return false;
        nodes[head].carried = site;
    }
    return !topology->has_other_sites;
}

static const AverageSite *site_of(const Node *head, const ConstraintGroups *groups) {
    return groups->has_sites ? head->carried : NULL;
}

static void fill(const Node *nodes, int head, ConstraintGroups *groups, int first) {
    const Node *node = &nodes[head];
    const AverageSite *site = site_of(node, groups);
    const int count = node->degree + 1, site_place = site ? count : 0;
    const bool triangle = is_triangle(nodes, node);
    const int constraints = triangle ? count : node->degree;
    Lane *lanes = groups->lanes + first;
    for (int place = 0; place < count; place++)
        lanes[place] = (Lane){place < node->degree ? node->partners[place] : head,
                              SHAPE(place, constraints, site_place, triangle)};
    for (int place = 0; place < constraints; place++) {
        const int partner = lanes[PARTNER_OF(lanes[place].shape, place)].atom;
        groups->squares[first + place] = pow(length_between(&nodes[lanes[place].atom], partner), 2);
    }
    if (!site)
        return;
    lanes[site_place] = (Lane){site->atom, SHAPE(site_place, 0, site_place, 0)};
    for (int parent = 0; parent < site->parent_count; parent++)
        for (int place = 0; place < count; place++)
            if (lanes[place].atom == site->parents[parent])
                groups->weights[first + place] += site->weights[parent];
}

// Returns the number of threads that the groups take. It fills the tables once there are any.
static int lay_out(const Node *nodes, int atom_count, ConstraintGroups *groups) {
    int end = 0;
    for (int atom = 0; atom < atom_count; atom++) {
        const Node *node = &nodes[atom];
        if (node->head != atom || (groups->has_sites && node->is_site))
            continue;
        const int size = node->degree + 1 + (site_of(node, groups) != NULL),
                  room = GROUP_SPAN - end % GROUP_SPAN;
        end += size > room ? room : 0;
        if (groups->lanes)
            fill(nodes, atom, groups, end);
        end += size;
    }
    return end;
}

static Status divide(const Topology *topology, Node *nodes, ConstraintGroups *groups) {
    TRY(find_heads(topology, nodes));
    groups->leaves_sites = !attach_sites(topology, nodes);
    groups->has_sites = topology->site_count > 0 && !groups->leaves_sites;
    for (int atom = 0; atom < topology->atom_count; atom++) {
        groups->total_mass += topology->masses[atom];
        groups->has_large_stars |= nodes[atom].degree > FEW_CONSTRAINTS;
    }
    const int used = lay_out(nodes, topology->atom_count, groups);
    groups->lane_count = (used + UPDATE_BLOCK - 1) / UPDATE_BLOCK * UPDATE_BLOCK;
    TRY(ALLOCATE(groups->lanes, groups->lane_count));
    TRY(ALLOCATE(groups->squares, groups->lane_count));
    TRY(ALLOCATE(groups->weights, groups->lane_count));
    for (int lane = 0; lane < groups->lane_count; lane++)
        groups->lanes[lane].atom = NO_ATOM;
    lay_out(nodes, topology->atom_count, groups);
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
    free(groups->lanes);
    free(groups->squares);
    free(groups->weights);
    *groups = (ConstraintGroups){0};
}
