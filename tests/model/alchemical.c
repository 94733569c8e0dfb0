#include "model/alchemical.h"

#include "base/memory.h"
#include "support/check.h"

enum { MEMBERS = 24, WITH_OFFSETS = 36 };

static Coupling draw_coupling(int first, int second, int scale, int mix, uint64_t *state) {
    static const double POWERS[] = {6, 6, 2, 48};
    const bool is_gapsys = test_random(state) < 0.4;
    const double a = 1 + (test_random(state) < 0.3), b = 1 + (test_random(state) < 0.3);
    const double power = POWERS[(int)(4 * test_random(state))];
    return (Coupling){.subsets = {first, second},
                      .kind = is_gapsys ? SOFT_CORE_GAPSYS : SOFT_CORE_BEUTLER,
                      .is_corrected = true,
                      .group = DIRECT_GROUP,
                      .globals = {scale, mix, NO_GLOBAL, NO_GLOBAL, NO_GLOBAL, NO_GLOBAL},
                      // Gapsys's parabola must reach past the nearest atoms of a lattice.
                      .constants = {1, 0, is_gapsys ? 1.3 : 0.5, a, b, power}};
}

static void add_couplings(TestAlchemy *own, Alchemy *alchemy, uint64_t *state) {
    own->couplings[0] = draw_coupling(1, 0, GLOBAL_SCALE, NO_GLOBAL, state);
    own->couplings[1] = draw_coupling(0, 2, GLOBAL_SCALE, GLOBAL_MIX, state);
    own->couplings[2] = draw_coupling(2, 2, NO_GLOBAL, GLOBAL_MIX, state);
    own->couplings[3] = draw_coupling(1, 2, GLOBAL_OTHER, GLOBAL_OTHER, state);
    own->couplings[0].group = TEST_COUPLING_GROUP;
    own->couplings[1].is_reversed = true;
    alchemy->coupling_count = TEST_COUPLINGS;
    alchemy->couplings = own->couplings;
}

// By turns, a target gets an end state, offsets of all its parameters, or of its charge alone.
static void add_changes(TestAlchemy *own, ModelSpec *spec, uint64_t *state) {
    Alchemy *alchemy = &spec->alchemy;
    const bool has_table = spec->additions.mixing == MIXING_TABLE;
    for (int i = 0; i < WITH_OFFSETS && i < spec->particle_count; i++) {
        const Parameters *particle = &spec->particles[i];
        const bool moves_lj = i % 3 == 1 && !has_table && particle->epsilon > 0;
        if (i % 3 == 0 && !has_table)
            own->particle_ends[alchemy->particle_end_count++] =
                (EndState){i, 0.9 * particle->sigma, i % 2 ? 0 : test_random(state)};
        if (i % 4 != 3)
            own->particle_offsets[spec->particle_offset_count++] =
                (Offset){i % 5 ? GLOBAL_CHARGE : GLOBAL_OTHER,
                         i,
                         {test_random(state) - 0.4, moves_lj ? -0.02 : 0, moves_lj ? 0.3 : 0}};
    }
    for (int i = 0; i < WITH_OFFSETS && i < spec->exception_count; i++) {
        const Parameters *exception = &spec->exceptions[i].parameters;
        if (exception->epsilon == 0)
            continue;
        if (i % 3 == 0)
            own->exception_ends[alchemy->exception_end_count++] = (EndState){i, 0.8 * exception->sigma, 0.7};
        own->exception_offsets[spec->exception_offset_count++] =
            (Offset){GLOBAL_CHARGE, i, {0.1, i % 3 == 1 ? -0.01 : 0, i % 3 == 1 ? 0.2 : 0}};
    }
    alchemy->particle_ends = own->particle_ends;
    alchemy->exception_ends = own->exception_ends;
    spec->particle_offsets = own->particle_offsets;
    spec->exception_offsets = own->exception_offsets;
}

void test_alchemy_add(TestAlchemy *alchemy, TestSystem *system, uint64_t seed) {
    ModelSpec *spec = &system->spec;
    *alchemy = (TestAlchemy){.derivatives = {0, 1, 2, 3}, .defaults = {0.6, 0.3, 0.8, 0.45}};
    CHECK_OK(ALLOCATE(alchemy->subsets, spec->particle_count));
    for (int i = 0; i < MEMBERS && i < spec->particle_count; i++)
        alchemy->subsets[i] = 1 + (test_random(&seed) < 0.5);
    spec->global_count = TEST_GLOBALS;
    spec->global_defaults = alchemy->defaults;
    spec->alchemy = (Alchemy){
        .subsets = alchemy->subsets, .derivative_count = TEST_GLOBALS, .derivatives = alchemy->derivatives};
    if (spec->method != METHOD_LJPME)
        add_couplings(alchemy, &spec->alchemy, &seed);
    add_changes(alchemy, spec, &seed);
}

void test_alchemy_free(TestAlchemy *alchemy) {
    free(alchemy->subsets);
}

void test_alchemy_draw_state(double *globals, uint64_t *state) {
    for (int i = 0; i < TEST_GLOBALS; i++)
        globals[i] = fmin(fmax(1.6 * test_random(state) - 0.3, 0), 1);
}
