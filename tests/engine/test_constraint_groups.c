// The division of constrained atoms into constraint groups.
#include "step/constraint_groups.h"
#include "support/check.h"

enum { ATOMS = 8 };

static const double MASSES[ATOMS] = {12, 1, 1, 1, 16, 2, 0, 0};

#define CONSTRAINTS(...)                                                                                     \
    .constraints = (const Constraint[]){__VA_ARGS__},                                                        \
    .constraint_count = sizeof((const Constraint[]){__VA_ARGS__}) / sizeof(Constraint)
#define TOPOLOGY(...) (&(Topology){.atom_count = ATOMS, .masses = MASSES, __VA_ARGS__})

static bool has_members(const ConstraintGroups *groups, int index, int a, int b, int c, int d) {
    return memcmp(groups->atoms[index], (int[]){a, b, c, d}, sizeof *groups->atoms) == 0;
}

static void test_shapes(void) {
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(
        TOPOLOGY(CONSTRAINTS({{0, 3}, 2}, {{3, 1}, 3}, {{2, 3}, 4}, {{5, 4}, 5}, {{6, 7}, 1})), &groups));
    CHECK(groups.count == UPDATE_BLOCK && groups.total_mass == 33 && !groups.has_sites &&
          !groups.leaves_sites);
    CHECK(has_members(&groups, 0, 3, 0, 1, 2) && groups.squares[0][2] == 16);
    CHECK(has_members(&groups, 1, 4, 5, NO_ATOM, NO_ATOM) && groups.squares[1][1] == 0);
    CHECK(has_members(&groups, 3, 7, NO_ATOM, NO_ATOM, NO_ATOM)); // a massless pair has no constraint
    CHECK(has_members(&groups, 4, NO_ATOM, NO_ATOM, NO_ATOM, NO_ATOM));
    constraint_groups_release(&groups);

    CHECK_OK(constraint_groups_find(TOPOLOGY(CONSTRAINTS({{1, 2}, 5}, {{0, 1}, 3}, {{2, 0}, 4})), &groups));
    CHECK(has_members(&groups, 0, 0, 1, 2, TRIANGLE));
    CHECK(groups.squares[0][0] == 9 && groups.squares[0][1] == 16 && groups.squares[0][2] == 25);
    constraint_groups_release(&groups);
}

static void check_refused(const Topology *topology, const char *words) {
    ConstraintGroups groups = {0};
    CHECK_FAILS(constraint_groups_find(topology, &groups), STATUS_UNSUPPORTED, words);
    constraint_groups_release(&groups);
}

static void test_refusals(void) {
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 3}, 1})), "neither");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 3}, 1}, {{3, 0}, 1})), "neither");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 1}, {{3, 0}, 1})), "neither");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 2})), "nearly a line");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 3})), "nearly a line");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 0}, 1})), "repeated");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 0})), "cannot be met");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 6}, 1})), "cannot be met");
}

static void test_large_stars(void) {
    const double masses[] = {12, 1, 1, 1, 1, 1, 1, 1, 1, 0};
    Constraint spokes[MOST_GROUP_ATOMS];
    for (int leaf = 1; leaf <= MOST_GROUP_ATOMS; leaf++)
        spokes[leaf - 1] = (Constraint){{leaf, 0}, leaf};
    Topology topology = {10, 6, 1, masses, spokes, &(AverageSite){9, 2, {0, 5}, {0.5, 0.5}}, false};
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(&topology, &groups));
    CHECK(groups.most_atoms == 7 && groups.row_count == 2 * UPDATE_BLOCK && groups.leaves_sites);
    CHECK(has_members(&groups, 0, 0, 1, 2, 3) && has_members(&groups, UPDATE_BLOCK, 4, 5, 6, NO_ATOM));
    CHECK(groups.squares[0][2] == 9 && groups.squares[UPDATE_BLOCK][0] == 16);
    CHECK(has_members(&groups, UPDATE_BLOCK + 1, NO_ATOM, NO_ATOM, NO_ATOM, NO_ATOM));
    constraint_groups_release(&groups);

    topology.constraint_count = MOST_GROUP_ATOMS;
    check_refused(&topology, "up to seven");
}

static bool carries(AverageSite first, AverageSite second, bool has_others) {
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{2, 3}, 1}),
                                             .sites = (AverageSite[]){first, second}, .site_count = 2,
                                             .has_other_sites = has_others),
                                    &groups));
    const bool has_sites = groups.has_sites;
    CHECK(has_sites != groups.leaves_sites);
    CHECK(groups.sites[0] == (has_sites ? 6 : NO_ATOM) && groups.atoms[4][0] == (has_sites ? NO_ATOM : 6));
    CHECK(groups.weights[0][0] == (has_sites ? 0.75 : 0));
    constraint_groups_release(&groups);
    return has_sites;
}

static void test_sites_are_carried_all_or_none(void) {
    const AverageSite first = {6, 2, {1, 0}, {0.25, 0.75}}, second = {7, 2, {2, 3}, {0.5, 0.5}};
    CHECK(carries(first, second, false));
    CHECK(!carries(first, second, true));
    CHECK(!carries(first, (AverageSite){7, 2, {0, 1}, {0.5, 0.5}}, false));
    CHECK(!carries(first, (AverageSite){7, 2, {2, 4}, {0.5, 0.5}}, false));
    CHECK(!carries(first, (AverageSite){7, 2, {6, 6}, {0.5, 0.5}}, false));
}

int main(void) {
    test_shapes();
    test_refusals();
    test_large_stars();
    test_sites_are_carried_all_or_none();
    return 0;
}
