// Each mixing rule, modifier and reaction field, with the virial and the energy's parts, in a triclinic box.
#include "rig.h"
#include "support/test_context.h"

enum { COUNT = 600, TYPES = 5 };

typedef struct Case {
    Method method;
    MeshMethod mesh_method;
    Precision precision;
    bool has_c4;
    PairAdditions additions;
} Case;

static const Case CASES[] = {
    {METHOD_PME,
     MESH_PROLATE,
     PRECISION_MIXED,
     false,
     {.mixing = MIXING_TABLE, .modifier = MODIFIER_POTENTIAL_SWITCH}},
    {METHOD_PME,
     MESH_BSPLINE,
     PRECISION_DOUBLE,
     true,
     {.mixing = MIXING_TABLE, .modifier = MODIFIER_CHARMM_FORCE_SWITCH, .relative_dielectric = 2.5}},
    {METHOD_CUTOFF_PERIODIC,
     MESH_AUTO,
     PRECISION_MIXED,
     false,
     {.mixing = MIXING_GEOMETRIC,
      .modifier = MODIFIER_GROMACS_FORCE_SWITCH,
      .lj_cutoff = 0.8,
      .relative_dielectric = 15,
      .full_reaction_field = true}},
    {METHOD_EWALD,
     MESH_AUTO,
     PRECISION_SINGLE,
     true,
     {.mixing = MIXING_TABLE, .modifier = MODIFIER_POTENTIAL_SHIFT}},
    {METHOD_LJPME, MESH_PROLATE, PRECISION_DOUBLE, false, {.mixing = MIXING_TABLE}},
    {METHOD_LJPME,
     MESH_BSPLINE,
     PRECISION_MIXED,
     false,
     {.mixing = MIXING_GEOMETRIC, .modifier = MODIFIER_POTENTIAL_SWITCH}},
};

// The first `idle_types` have no LJ.
static void fill_table(PairCoefficients *table, int idle_types, bool has_c4, uint64_t *state) {
    for (int first = 0; first < TYPES; first++)
        for (int second = 0; second <= first; second++) {
            const double sigma6 = pow(0.1 + 0.05 * test_random(state), 6);
            const double c6 = second < idle_types ? 0 : 4 * test_random(state) * sigma6;
            table[first * TYPES + second] = table[second * TYPES + first] =
                (PairCoefficients){c6 * sigma6, c6, has_c4 ? 100 * c6 : 0};
        }
}

static void run(DeviceContext *context, const Case *setup, uint64_t seed) {
    printf("case %llu\n", (unsigned long long)seed);
    const Request request =
        whole_request(test_box(setup->method == METHOD_EWALD ? BOX_BRICK : BOX_TRICLINIC, 2));
    TestSystem system = test_system_random(setup->method, request.box, COUNT, seed);
    ModelSpec *spec = &system.spec;
    spec->mesh_method = setup->mesh_method;
    spec->additions = setup->additions;
    spec->switch_distance = 0.4;
    spec->ljpme_uses_switch = true;
    int types[COUNT];
    PairCoefficients table[TYPES * TYPES];
    for (int atom = 0; atom < COUNT; atom++)
        types[atom] = (int)(test_random(&seed) * TYPES);
    fill_table(table, 2, setup->has_c4, &seed);
    if (spec->additions.mixing == MIXING_TABLE) {
        spec->additions.type_count = TYPES;
        spec->additions.types = types;
        spec->additions.table = table;
    }
    Rig rig;
    CHECK_OK(rig_open(&rig, context, spec, setup->precision, false));
    rig_check_analysis(&rig, &request, system.positions);
    fill_table(table, 0, setup->has_c4, &seed);
    CHECK_OK(test_update_all(rig.model, spec));
    nonbonded_take_change(rig.force);
    rig_evaluate_and_check(&rig, &request, system.positions);
    rig_check_analysis(&rig, &(Request){.box = request.box, .reciprocal = true}, system.positions);
    rig_close(&rig);
    test_system_free(&system);
}

int main(void) {
    DeviceContext *context = test_context();
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        run(context, &CASES[i], i);
    CHECK(device_allocated_bytes(context) == 0);
    device_context_destroy(context);
    return 0;
}
