// The division of constrained atoms into bundles.
#include "step/bundles.h"
#include "support/check.h"

enum { ATOMS = 8 };

static const double MASSES[ATOMS] = {12, 1, 1, 1, 16, 2, 0, 0};

#define CONSTRAINTS(...)                                                                                     \
    .constraints = (const Constraint[]){__VA_ARGS__},                                                        \
    .constraint_count = sizeof((const Constraint[]){__VA_ARGS__}) / sizeof(Constraint)
#define TOPOLOGY(...) (&(Topology){.atom_count = ATOMS, .masses = MASSES, __VA_ARGS__})

static bool has_members(const Bundles *bundles, int index, int a, int b, int c, int d) {
    return memcmp(bundles->members[index], (int[]){a, b, c, d}, sizeof *bundles->members) == 0;
}

static void test_shapes(void) {
    Bundles bundles = {0};
    CHECK_OK(bundles_find(
        TOPOLOGY(CONSTRAINTS({{0, 3}, 2}, {{3, 1}, 3}, {{2, 3}, 4}, {{5, 4}, 5}, {{6, 7}, 1})), &bundles));
    CHECK(bundles.count == MOVE_GROUP && bundles.total_mass == 33 && !bundles.has_sites &&
          !bundles.leaves_sites);
    CHECK(has_members(&bundles, 0, 3, 0, 1, 2) && bundles.squares[0][2] == 16);
    CHECK(has_members(&bundles, 1, 4, 5, NO_ATOM, NO_ATOM) && bundles.squares[1][1] == 0);
    CHECK(has_members(&bundles, 3, 7, NO_ATOM, NO_ATOM, NO_ATOM)); // a massless pair has no constraint
    CHECK(has_members(&bundles, 4, NO_ATOM, NO_ATOM, NO_ATOM, NO_ATOM));
    bundles_release(&bundles);

    CHECK_OK(bundles_find(TOPOLOGY(CONSTRAINTS({{1, 2}, 5}, {{0, 1}, 3}, {{2, 0}, 4})), &bundles));
    CHECK(has_members(&bundles, 0, 0, 1, 2, TRIANGLE));
    CHECK(bundles.squares[0][0] == 9 && bundles.squares[0][1] == 16 && bundles.squares[0][2] == 25);
    bundles_release(&bundles);
}

static void check_refused(const Topology *topology, const char *words) {
    Bundles bundles = {0};
    CHECK_FAILS(bundles_find(topology, &bundles), STATUS_UNSUPPORTED, words);
    bundles_release(&bundles);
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
    Constraint spokes[MOST_BUNDLE_ATOMS];
    for (int leaf = 1; leaf <= MOST_BUNDLE_ATOMS; leaf++)
        spokes[leaf - 1] = (Constraint){{leaf, 0}, leaf};
    Topology topology = {10, 6, 1, masses, spokes, &(AverageSite){9, 2, {0, 5}, {0.5, 0.5}}, false};
    Bundles bundles = {0};
    CHECK_OK(bundles_find(&topology, &bundles));
    CHECK(bundles.most_atoms == 7 && bundles.row_count == 2 * MOVE_GROUP && bundles.leaves_sites);
    CHECK(has_members(&bundles, 0, 0, 1, 2, 3) && has_members(&bundles, MOVE_GROUP, 4, 5, 6, NO_ATOM));
    CHECK(bundles.squares[0][2] == 9 && bundles.squares[MOVE_GROUP][0] == 16);
    CHECK(has_members(&bundles, MOVE_GROUP + 1, NO_ATOM, NO_ATOM, NO_ATOM, NO_ATOM));
    bundles_release(&bundles);

    topology.constraint_count = MOST_BUNDLE_ATOMS;
    check_refused(&topology, "up to seven");
}

static bool carries(AverageSite first, AverageSite second, bool has_others) {
    Bundles bundles = {0};
    CHECK_OK(
        bundles_find(TOPOLOGY(CONSTRAINTS({{0, 1}, 1}, {{2, 3}, 1}), .sites = (AverageSite[]){first, second},
                              .site_count = 2, .has_other_sites = has_others),
                     &bundles));
    const bool has_sites = bundles.has_sites;
    CHECK(has_sites != bundles.leaves_sites);
    CHECK(bundles.sites[0] == (has_sites ? 6 : NO_ATOM) &&
          bundles.members[4][0] == (has_sites ? NO_ATOM : 6));
    CHECK(bundles.weights[0][0] == (has_sites ? 0.75 : 0));
    bundles_release(&bundles);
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
