#include "step/constraint_groups.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { UNPLACED = -1 };

// The least sine of a triangle's largest angle. The equations of a straight one are singular.
static const double LEAST_SINE = 0.1;
// Of a leaf's mass to its centre's, in a large star. Beyond it, that solver loses all of a float's digits.
static const double GREATEST_MASS_RATIO = 1e3;

typedef struct Node {
    int degree, partners[MOST_DEGREE];
    double lengths[MOST_DEGREE];
    int head; // the centre of its constraint group, or the first atom of its triangle
    const Site *carried;
    bool is_site, is_coupled;
    bool is_paired, follows_mate;
    int mate, lane;
} Node;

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
        if (node->degree == MOST_DEGREE)
            return status_fail(STATUS_UNSUPPORTED, "particle %d has more than %d constraints", atoms[end],
                               MOST_DEGREE);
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
    return node->degree < MOST_GROUP_ATOMS;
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
            nodes[atom] = (Node){.head = atom, .is_coupled = true};
    return STATUS_OK;
}

static Status partition_coupled(const Topology *topology, const Node *nodes, Owner *scratch,
                                Partition *partition) {
    Constraint *coupled = NULL;
    TRY(OWN_ARRAY(scratch, coupled, topology->constraint_count));
    GraphSpec spec = {topology->atom_count, 0,       topology->angle_count,
                      topology->masses,     coupled, topology->angles};
    for (int i = 0; i < topology->constraint_count; i++)
        if (nodes[topology->constraints[i].atoms[0]].is_coupled)
            coupled[spec.constraint_count++] = topology->constraints[i];
    return partition_find(&spec, topology->largest_block, partition);
}

// A constraint group carries one average of its own atoms, unless it is a large star.
static bool attach_site(const Site *site, Node *nodes) {
    const int head = nodes[site->parents[0].atom].head;
    for (int k = 0; k < site->parent_count; k++) {
        const Node *parent = &nodes[site->parents[k].atom];
        if (parent->head != head || parent->is_site || parent->is_coupled)
            return false;
    }
    if (site->kind != SITE_AVERAGE || nodes[head].carried || nodes[head].degree > FEW_CONSTRAINTS)
        return false;
    nodes[head].carried = site;
    nodes[site->atom].head = head;
    return true;
}

static Status attach_sites(const Topology *topology, Node *nodes, Owner *scratch, ConstraintGroups *groups) {
    Site *loose = NULL;
    int loose_count = 0;
    TRY(OWN_ARRAY(scratch, loose, topology->site_count));
    for (int i = 0; i < topology->site_count; i++)
        nodes[topology->sites[i].atom].is_site = true;
    for (int i = 0; i < topology->site_count; i++)
        if (!attach_site(&topology->sites[i], nodes))
            loose[loose_count++] = topology->sites[i];
    groups->has_sites = loose_count < topology->site_count;
    return site_table_fill(&groups->loose_sites, loose, loose_count, topology->atom_count);
}

static bool is_free(const Node *node) {
    return node->degree == 0 && !node->carried;
}

static Status attach_pair(const Topology *topology, const int atoms[2], Node *nodes) {
    for (int end = 0; end < 2; end++)
        if (atoms[end] < 0 || atoms[end] >= topology->atom_count)
            return status_fail(STATUS_UNSUPPORTED,
                               "a thermostat's pair names particle %d, which does not exist", atoms[end]);
    Node *first = &nodes[atoms[0]], *second = &nodes[atoms[1]];
    const char *fault = NULL;
    if (first == second || first->is_paired || second->is_paired)
        fault = "shares a particle with another";
    else if (topology->masses[atoms[0]] == 0 || topology->masses[atoms[1]] == 0)
        fault = "has a massless particle";
    else if (first->is_coupled || second->is_coupled)
        fault = "has coupled constraints, as with AllBonds";
    else if (!is_free(first) && !is_free(second) && first->head != second->head)
        fault = "joins two constrained groups";
    if (fault)
        return status_fail(STATUS_UNSUPPORTED, "the thermostat's pair of particles %d and %d %s", atoms[0],
                           atoms[1], fault);
    first->is_paired = second->is_paired = true;
    first->mate = atoms[1];
    second->mate = atoms[0];
    first->follows_mate = is_free(first);
    second->follows_mate = is_free(second) && !is_free(first);
    return STATUS_OK;
}

// Lists the free atoms that follow a group, and returns their number.
static int find_followers(const Node *nodes, int head, int followers[MOST_GROUP_ATOMS]) {
    int count = 0;
    for (int place = 0; place <= nodes[head].degree; place++) {
        const Node *member = &nodes[place < nodes[head].degree ? nodes[head].partners[place] : head];
        if (member->is_paired && nodes[member->mate].follows_mate)
            followers[count++] = member->mate;
    }
    return count;
}

static void mark_pairs(const Topology *topology, Node *nodes, ConstraintGroups *groups) {
    for (int lane = 0; lane < groups->lane_count; lane++)
        if (groups->lanes[lane].atom != NO_ATOM)
            nodes[groups->lanes[lane].atom].lane = lane;
    for (int i = 0; i < topology->pair_count; i++)
        for (int end = 0; end < 2; end++) {
            const Node *node = &nodes[topology->pairs[i].atoms[end]];
            groups->lanes[node->lane].shape |= PAIRING(nodes[node->mate].lane % GROUP_SPAN, 1 + end);
        }
    groups->has_pairs = topology->pair_count > 0;
}

static void fill(const Node *nodes, int head, ConstraintGroups *groups, int first) {
    const Node *node = &nodes[head];
    const Site *site = node->carried;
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
            if (lanes[place].atom == site->parents[parent].atom)
                groups->weights[first + place] += site->parents[parent].weights[0];
}

// Returns the number of threads that the groups take. It fills the tables once there are any.
static int lay_out(const Node *nodes, int atom_count, ConstraintGroups *groups) {
    int end = 0;
    for (int atom = 0; atom < atom_count; atom++) {
        const Node *node = &nodes[atom];
        if (node->head != atom || node->follows_mate)
            continue;
        int followers[MOST_GROUP_ATOMS];
        const int size = node->degree + 1 + (node->carried != NULL), room = GROUP_SPAN - end % GROUP_SPAN,
                  follower_count = find_followers(nodes, atom, followers);
        end += size + follower_count > room ? room : 0;
        if (groups->lanes) {
            fill(nodes, atom, groups, end);
            for (int i = 0; i < follower_count; i++)
                groups->lanes[end + size + i].atom = followers[i];
        }
        end += size + follower_count;
    }
    return end;
}

static Status divide(const Topology *topology, Owner *scratch, ConstraintGroups *groups) {
    Node *nodes = NULL;
    TRY(OWN_ARRAY(scratch, nodes, topology->atom_count));
    TRY(find_heads(topology, nodes));
    TRY(partition_coupled(topology, nodes, scratch, &groups->coupled));
    TRY(attach_sites(topology, nodes, scratch, groups));
    for (int i = 0; i < topology->pair_count; i++)
        TRY(attach_pair(topology, topology->pairs[i].atoms, nodes));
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
    mark_pairs(topology, nodes, groups);
    return STATUS_OK;
}

Status constraint_groups_find(const Topology *topology, ConstraintGroups *groups) {
    Owner scratch = {0};
    const Status status = divide(topology, &scratch, groups);
    owner_release(&scratch);
    return status;
}

void constraint_groups_release(ConstraintGroups *groups) {
    free(groups->lanes);
    free(groups->squares);
    free(groups->weights);
    owner_release(&groups->coupled.owner);
    owner_release(&groups->loose_sites.owner);
    *groups = (ConstraintGroups){0};
}
