// The division of constrained atoms into constraint groups.
#include "step/constraint_groups.h"
#include "support/check.h"

enum { ATOMS = 8 };

static const double MASSES[ATOMS] = {12, 1, 1, 1, 16, 2, 0, 0};

#define CONSTRAINTS(...)                                                                                     \
    .constraints = (const Constraint[]){__VA_ARGS__},                                                        \
    .constraint_count = sizeof((const Constraint[]){__VA_ARGS__}) / sizeof(Constraint)
#define TOPOLOGY(...) (&(Topology){.atom_count = ATOMS, .masses = MASSES, __VA_ARGS__})

// Whether the threads from `first` on have a group of these atoms.
#define HAS_GROUP(groups, first, is_triangle, ...)                                                           \
    has_group(groups, first, is_triangle, (const int[]){__VA_ARGS__},                                        \
              sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

static bool has_group(const ConstraintGroups *groups, int first, bool is_triangle, const int *atoms,
                      int count) {
    for (int place = 0; place < count; place++) {
        const Lane lane = groups->lanes[first + place];
        if (lane.atom != atoms[place] ||
            lane.shape != SHAPE(place, is_triangle ? 3 : count - 1, 0, is_triangle))
            return false;
    }
    return true;
}

static void test_shapes(void) {
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(
        TOPOLOGY(CONSTRAINTS({{0, 3}, 2}, {{3, 1}, 3}, {{2, 3}, 4}, {{5, 4}, 5}, {{6, 7}, 1})), &groups));
    CHECK(groups.lane_count == UPDATE_BLOCK && groups.total_mass == 33 && !groups.has_sites &&
          !groups.leaves_sites && !groups.has_large_stars);
    CHECK(HAS_GROUP(&groups, 0, false, 0, 1, 2, 3) && groups.squares[2] == 16 && groups.squares[3] == 0);
    CHECK(HAS_GROUP(&groups, 4, false, 5, 4) && groups.squares[4] == 25 && groups.squares[5] == 0);
    CHECK(HAS_GROUP(&groups, 7, false, 7)); // a massless pair has no constraint
    CHECK(HAS_GROUP(&groups, 8, false, NO_ATOM));
    constraint_groups_release(&groups);

    CHECK_OK(constraint_groups_find(TOPOLOGY(CONSTRAINTS({{1, 2}, 5}, {{0, 1}, 3}, {{2, 0}, 4})), &groups));
    CHECK(HAS_GROUP(&groups, 0, true, 1, 2, 0));
    CHECK(groups.squares[0] == 25 && groups.squares[1] == 16 && groups.squares[2] == 9);
    constraint_groups_release(&groups);
}

static void test_a_group_lies_within_a_span(void) {
    double masses[GROUP_SPAN + 1];
    for (int atom = 0; atom <= GROUP_SPAN; atom++)
        masses[atom] = 1;
    const Constraint last = {{GROUP_SPAN - 1, GROUP_SPAN}, 1};
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(&(Topology){GROUP_SPAN + 1, 1, 0, masses, &last, NULL, false}, &groups));
    CHECK(HAS_GROUP(&groups, GROUP_SPAN - 1, false, NO_ATOM));
    CHECK(HAS_GROUP(&groups, GROUP_SPAN, false, GROUP_SPAN, GROUP_SPAN - 1));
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
    CHECK(groups.has_large_stars && groups.leaves_sites);
    CHECK(HAS_GROUP(&groups, 0, false, 1, 2, 3, 4, 5, 6, 0));
    CHECK(groups.squares[2] == 9 && groups.squares[3] == 16 && groups.squares[6] == 0);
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
    CHECK(groups.lanes[has_sites ? 2 : 6].atom == 6 && SITE_OF(groups.lanes[0].shape) == (has_sites ? 2 : 0));
    CHECK(groups.lanes[1].atom == 0 && groups.weights[1] == (has_sites ? 0.75 : 0));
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
    test_a_group_lies_within_a_span();
    test_refusals();
    test_large_stars();
    test_sites_are_carried_all_or_none();
    return 0;
}
