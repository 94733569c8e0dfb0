// Nose-Hoover steps of free atoms and pairs without forces, against the energy that they must conserve.
#include "base/memory.h"
#include "rig_step.h"
#include "step/chains.h"
#include "support/test_context.h"

enum { COUNT = 150, PAIRS = 20, CHAINS = 4, LENGTH = 3, STEPS = 5 };
static const double TIME = 0.002;

typedef struct Gas {
    TestSystem system;
    double masses[COUNT], positions[COUNT][3], velocities[COUNT][3];
    AtomPair pairs[PAIRS];
    int roles[COUNT];
    Rig rig;
    StepRig steps;
    Chains *chains;
    Update *kick, *move;
} Gas;

// The last atom has no thermostat. The second thermostat has the pairs, whose atoms are far apart in the
// list.
static const ChainSettings SETTINGS[CHAINS] = {{3 * 60, 4, 20, TIME},
                                               {0, 1, 1, TIME},
                                               {3 * (COUNT - 61 - PAIRS), 0.1, 10, TIME},
                                               {3 * PAIRS, 2, 30, TIME}};

static void fill_gas(Gas *gas) {
    uint64_t seed = 4;
    for (int atom = 0; atom < COUNT; atom++) {
        gas->masses[atom] = 1 + 9 * test_random(&seed);
        gas->roles[atom] = atom == COUNT - 1 ? NO_ROLE : THERMOSTAT_ROLE(atom >= 60, 0);
        for (int axis = 0; axis < 3; axis++)
            gas->velocities[atom][axis] = 2 * test_random(&seed) - 1;
    }
    for (int i = 0; i < PAIRS; i++) {
        gas->pairs[i] = (AtomPair){{60 + i, 140 - 2 * i}};
        gas->roles[60 + i] = gas->roles[140 - 2 * i] = THERMOSTAT_ROLE(1, 1);
    }
}

static Status make_update(Gas *gas, const UpdateCode *code, bool moves_chains, Update **update) {
    double values[WALL_ENERGY_ROOTS + CHAINS / 2] = {0};
    integrator_values(&(IntegratorSettings){.step_size = TIME, .constraint_tolerance = 1e-5}, values);
    const UpdateExtras extras = chains_extras(gas->chains, gas->roles, moves_chains);
    TRY(update_create(gas->steps.updater, code, update));
    TRY(update_set_extras(*update, &extras));
    return update_set_values(*update, values);
}

static Status open_gas(Gas *gas, DeviceContext *context) {
    gas->steps = (StepRig){0};
    gas->chains = NULL;
    gas->kick = gas->move = NULL;
    TRY(rig_prepare(&gas->rig, context, &gas->system.spec, PRECISION_MIXED));
    gas->rig.setup.has_no_pairs = true;
    TRY(runtime_create(&gas->rig.setup, &gas->rig.runtime));
    TRY(step_rig_open(&gas->steps, &gas->rig,
                      &(Topology){COUNT, .masses = gas->masses, .pair_count = PAIRS, .pairs = gas->pairs}));
    TRY(chains_create(gas->steps.updater, &(ChainShape){CHAINS, LENGTH, 3, 7}, &gas->chains));
    TRY(chains_set(gas->chains, SETTINGS));
    TRY(make_update(gas, &NOSE_HOOVER_KICK_CODE, true, &gas->kick));
    return make_update(gas, &NOSE_HOOVER_MOVE_CODE, false, &gas->move);
}

static void close_gas(Gas *gas) {
    update_destroy(gas->move);
    update_destroy(gas->kick);
    chains_destroy(gas->chains);
    step_rig_close(&gas->steps);
    rig_close(&gas->rig);
}

static void find_kinetic_energies(const Gas *gas, double energies[CHAINS]) {
    memset(energies, 0, CHAINS * sizeof *energies);
    for (int axis = 0; axis < 3; axis++) {
        for (int atom = 0; atom < COUNT - 1; atom++)
            energies[FIRST_CHAIN_OF(gas->roles[atom])] +=
                gas->masses[atom] * pow(gas->velocities[atom][axis], 2) / 2;
        for (int i = 0; i < PAIRS; i++) {
            const int a = gas->pairs[i].atoms[0], b = gas->pairs[i].atoms[1];
            const double relative = pow(gas->velocities[a][axis] - gas->velocities[b][axis], 2) / 2 /
                                    (1 / gas->masses[a] + 1 / gas->masses[b]);
            energies[2] -= relative;
            energies[3] += relative;
        }
    }
}

static void test_each_chain_conserves_its_energy(Gas *gas, DeviceContext *context) {
    CHECK_OK(open_gas(gas, context));
    CHECK_OK(rig_load(&gas->rig, (double *)gas->positions));
    step_rig_set_velocities(&gas->steps, gas->masses, (double *)gas->velocities);
    const double unheated = gas->velocities[COUNT - 1][0];
    double before[CHAINS], summed[CHAINS], after[CHAINS];
    find_kinetic_energies(gas, before);
    Step step = {0};
    step_add_update(&step, (UpdateRequest){.update = gas->kick}, STEP_IN_TURN, 0);
    step_add_update(&step, (UpdateRequest){.update = gas->move}, STEP_IN_TURN, 0);
    CHECK_OK(step_run(gas->steps.stepper, &step));
    CHECK_OK(chains_get_kinetic_energies(gas->chains, summed));
    for (int done = 1; done < STEPS; done++)
        CHECK_OK(step_run(gas->steps.stepper, &step));
    step_rig_get_state(&gas->steps, (double *)gas->positions, (double *)gas->velocities);
    find_kinetic_energies(gas, after);
    Bead beads[CHAINS][LENGTH];
    CHECK_OK(chains_get_beads(gas->chains, (Bead *)beads));
    for (int i = 0; i < CHAINS; i++) {
        CHECK_CLOSE(summed[i], before[i], 1e-10);
        CHECK(i == 1 || fabs(after[i] / before[i] - 1) > 1e-3);
        CHECK_CLOSE(after[i] + chain_energy(&SETTINGS[i], beads[i], LENGTH), before[i], 1e-4);
    }
    CHECK(gas->velocities[COUNT - 1][0] == unheated);
    close_gas(gas);
}

static void test_allocation_failures(Gas *gas, DeviceContext *context) {
    Status status = STATUS_NO_MEMORY;
    for (long successes = 0; status != STATUS_OK; successes++) {
        memory_fail_after(successes);
        status = open_gas(gas, context);
        if (status == STATUS_OK)
            status = chains_get_kinetic_energies(gas->chains, (double[CHAINS]){0});
        memory_fail_after(-1);
        if (status != STATUS_OK)
            CHECK_FAILS(status, STATUS_NO_MEMORY, "memory");
        close_gas(gas);
        CHECK(device_allocated_bytes(context) == 0);
    }
}

// Any argument leaves out the failures, for an interpreter.
int main(int argc, char **argv) {
    (void)argv;
    DeviceContext *context = test_context();
    static Gas gas;
    gas.system = test_system_empty(METHOD_NO_CUTOFF, test_box(BOX_CUBE, 6), COUNT, 0);
    fill_gas(&gas);
    test_each_chain_conserves_its_energy(&gas, context);
    if (argc == 1)
        test_allocation_failures(&gas, context);
    test_system_free(&gas.system);
    device_context_destroy(context);
    return 0;
}
