// The division of constrained atoms into constraint groups.
#include "base/memory.h"
#include "rig_step.h"
#include "support/check.h"

enum { ATOMS = 8 };

static const double MASSES[ATOMS] = {12, 1, 1, 1, 16, 2, 0, 0};

#define CONSTRAINTS(...)                                                                                     \
    .constraints = (const Constraint[]){__VA_ARGS__},                                                        \
    .constraint_count = sizeof((const Constraint[]){__VA_ARGS__}) / sizeof(Constraint)
#define TOPOLOGY(...) (&(Topology){.atom_count = ATOMS, .masses = MASSES, .largest_block = 64, __VA_ARGS__})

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
          !groups.has_large_stars);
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
    CHECK_OK(
        constraint_groups_find(&(Topology){GROUP_SPAN + 1, 1, 0, masses, .constraints = &last}, &groups));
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
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 2}, {{3, 0}, 1})), "nearly a line");
    const double side = sqrt(3); // of a flat triangle round the first atom
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{0, 2}, 1}, {{0, 3}, 1}, {{1, 2}, side}, {{2, 3}, side},
                                       {{3, 1}, side})),
                  "in a plane");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 2})), "nearly a line");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 3})), "nearly a line");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 0}, 1})), "repeated");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 1}, 0})), "cannot be met");
    check_refused(TOPOLOGY(CONSTRAINTS({{0, 6}, 1})), "cannot be met");
}

static void test_large_stars(void) {
    const double masses[] = {12, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0};
    Constraint spokes[MOST_DEGREE + 1];
    for (int leaf = 1; leaf <= MOST_DEGREE + 1; leaf++)
        spokes[leaf - 1] = (Constraint){{leaf, 0}, leaf};
    const Site site = AVERAGE_SITE(10, {0, {0.5}}, {5, {0.5}});
    Topology topology = {11, 6, 1, masses, spokes, &site, .largest_block = 64};
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(&topology, &groups));
    CHECK(groups.has_large_stars && groups.loose_sites.count == 1);
    CHECK(HAS_GROUP(&groups, 0, false, 1, 2, 3, 4, 5, 6, 0));
    CHECK(groups.squares[2] == 9 && groups.squares[3] == 16 && groups.squares[6] == 0);
    constraint_groups_release(&groups);

    topology.constraint_count = MOST_GROUP_ATOMS;
    CHECK_OK(constraint_groups_find(&topology, &groups));
    CHECK(!groups.has_large_stars && groups.coupled.most_degree == MOST_GROUP_ATOMS);
    constraint_groups_release(&groups);
    topology.constraint_count = MOST_DEGREE + 1;
    check_refused(&topology, "more than 8");
}

static int loose_beside(Site second) {
    const Site sites[] = {AVERAGE_SITE(6, {1, {0.25}}, {0, {0.75}}), second};
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(
        TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{2, 3}, 1}), .sites = sites, .site_count = 2), &groups));
    CHECK(groups.has_sites && groups.lanes[2].atom == 6 && SITE_OF(groups.lanes[0].shape) == 2);
    CHECK(groups.lanes[1].atom == 0 && groups.weights[1] == 0.75);
    const int count = groups.loose_sites.count;
    constraint_groups_release(&groups);
    return count;
}

static void test_a_group_carries_one_average_of_its_own_atoms(void) {
    Site other = AVERAGE_SITE(7, {2, {0.5}}, {3, {0.5}});
    CHECK(loose_beside(other) == 0);
    other.kind = SITE_LOCAL;
    CHECK(loose_beside(other) == 1);
    CHECK(loose_beside((Site)AVERAGE_SITE(7, {0, {0.5}}, {1, {0.5}})) == 1);
    CHECK(loose_beside((Site)AVERAGE_SITE(7, {2, {0.5}}, {4, {0.5}})) == 1);
    CHECK(loose_beside((Site)AVERAGE_SITE(7, {6, {0.5}}, {6, {0.5}})) == 1);
}

static void test_sites_follow_those_that_they_depend_on(void) {
    Site sites[] = {AVERAGE_SITE(6, {7, {0.5}}, {0, {0.5}}), AVERAGE_SITE(7, {1, {0.5}}, {2, {0.5}})};
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(TOPOLOGY(.sites = sites, .site_count = 2), &groups));
    const SiteRow *rows = groups.loose_sites.rows;
    CHECK(rows[0].atom == 7 && rows[0].family_size == 2 && rows[1].atom == 6 && rows[1].family_size == 0);
    constraint_groups_release(&groups);
    sites[1] = (Site)AVERAGE_SITE(7, {6, {1}});
    check_refused(TOPOLOGY(.sites = sites, .site_count = 2), "circle");
}

static void test_failed_allocations(void) {
    const Site site = AVERAGE_SITE(6, {0, {0.5}}, {4, {0.5}});
    const Topology *topology =
        TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{1, 2}, 1}, {{2, 3}, 1}), .sites = &site, .site_count = 1);
    Status status = STATUS_NO_MEMORY;
    long successes = 0;
    for (; status != STATUS_OK; successes++) {
        ConstraintGroups groups = {0};
        memory_fail_after(successes);
        status = constraint_groups_find(topology, &groups);
        memory_fail_after(-1);
        if (status != STATUS_OK)
            CHECK_FAILS(status, STATUS_NO_MEMORY, "memory");
        else
            CHECK(groups.coupled.block_count == 1 && groups.loose_sites.count == 1);
        constraint_groups_release(&groups);
    }
    CHECK(successes > 20);
}

static void test_a_free_atom_follows_its_mate(void) {
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(
        TOPOLOGY(CONSTRAINTS({{3, 4}, 1}), .pair_count = 2, .pairs = (AtomPair[]){{{0, 3}}, {{4, 5}}}),
        &groups));
    const Lane *lanes = groups.lanes + 2;
    CHECK(groups.has_pairs && lanes[0].atom == 4 && lanes[1].atom == 3 && lanes[2].atom == 5 &&
          lanes[3].atom == 0);
    CHECK(lanes[2].shape == PAIRING(2, 2) && lanes[3].shape == PAIRING(3, 1));
    CHECK(MATE_OF(lanes[0].shape) == 4 && RANK_IN_PAIR(lanes[0].shape) == 1 &&
          CONSTRAINTS_OF(lanes[0].shape) == 1);
    constraint_groups_release(&groups);

    const struct {
        AtomPair pair;
        const char *reason;
    } refused[] = {{{{0, ATOMS}}, "does not exist"},
                   {{{0, 0}}, "shares a particle"},
                   {{{0, 6}}, "massless"},
                   {{{0, 2}}, "coupled"}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        CHECK_FAILS(constraint_groups_find(TOPOLOGY(CONSTRAINTS({{1, 2}, 1}, {{2, 3}, 1}, {{3, 4}, 1}),
                                                    .pair_count = 1, .pairs = &refused[i].pair),
                                           &groups),
                    STATUS_UNSUPPORTED, refused[i].reason);
        constraint_groups_release(&groups);
    }
}

int main(void) {
    test_a_free_atom_follows_its_mate();
    test_shapes();
    test_a_group_lies_within_a_span();
    test_refusals();
    test_large_stars();
    test_a_group_carries_one_average_of_its_own_atoms();
    test_sites_follow_those_that_they_depend_on();
    test_failed_allocations();
    return 0;
}
