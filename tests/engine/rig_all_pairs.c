#include "rig_all_pairs.h"

#include "support/check.h"

void test_solvent_fill(TestSolvent *solvent, const TestSystem *system, uint64_t seed) {
    const int count = system->spec.particle_count;
    *solvent = (TestSolvent){.atoms = calloc((size_t)count, sizeof(SolventAtom)),
                             .necks = {{0.27, 0.01}, {0.29, 0.02}, {0.3, 0.015}, {0.33, 0.005}}};
    CHECK(solvent->atoms);
    for (int i = 0; i < count; i++) {
        const double radius = 0.1 + 0.06 * test_random(&seed), scale = 0.5 + 0.4 * test_random(&seed);
        solvent->atoms[i] =
            (SolventAtom){system->particles[i].charge, radius, scale * radius, 1, 0.8, 4.85, 1e-5, i % 2};
    }
    solvent->solvent =
        (Solvent){.solute = 139,
                  .solvent = 1.8,
                  .kappa = 1.1,
                  .shift = system->spec.method == METHOD_NO_CUTOFF ? 0 : 1 / system->spec.cutoff,
                  .offset = 0.02,
                  .neck_gap = 0.4,
                  .neck_types = 2,
                  .necks = solvent->necks,
                  .atoms = solvent->atoms};
}

Status rig_open_all_pairs(Rig *rig, DeviceContext *context, const ModelSpec *spec, const Solvent *solvent,
                          Precision precision) {
    TRY(rig_prepare(rig, context, spec, precision));
    rig->setup.has_no_pairs = true;
    rig->all_pairs_terms = ALL_PAIRS_DIRECT | (solvent ? ALL_PAIRS_SOLVENT : 0);
    TRY(runtime_create(&rig->setup, &rig->runtime));
    const AllPairsSetup setup = {rig->model, solvent, spec->method == METHOD_NO_CUTOFF ? 0 : spec->cutoff,
                                 method_is_periodic(spec->method)};
    return all_pairs_create(rig->runtime, &setup, &rig->all_pairs);
}
