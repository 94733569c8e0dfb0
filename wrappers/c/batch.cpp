// Batches and replicas in C.
#include "openmm/replicas/batch.h"

#include "state_arguments.h"

#include <algorithm>

using namespace fastnb;

struct fastnb_batch : Batch {
    using Batch::Batch;
};

namespace {

Batch::Properties readProperties(const char *const *texts) {
    Batch::Properties properties;
    for (; texts != nullptr && texts[0] != nullptr; texts += 2) {
        if (texts[1] == nullptr)
            throw Error(FASTNB_INVALID, std::string("the property '") + texts[0] + "' has no value");
        properties[texts[0]] = texts[1];
    }
    return properties;
}

Batch::Recipe readRecipe(const OpenMM_System *system, const OpenMM_Integrator *integrator,
                         const std::string &suffix) {
    return {&unwrap<const OpenMM::System>(system, ("system" + suffix).c_str()),
            &unwrap<const OpenMM::Integrator>(integrator, ("integrator" + suffix).c_str())};
}

// In these, `name` is that of the first argument.

fastnb_status getMember(fastnb_batch *batch, const char *name, int index, OpenMM_Context **context) {
    return guard([&] {
        auto *&result = cleared(context, "context");
        result = reinterpret_cast<OpenMM_Context *>(&required(batch, name).context(index));
    });
}

fastnb_status step(fastnb_batch *batch, const char *name, int steps, int *stopped) {
    return guard([&] {
        std::vector<int> none(required(batch, name).count());
        batch->step(steps, stopped == nullptr ? none.data() : stopped);
    });
}

fastnb_status findEnergies(fastnb_batch *batch, const char *name, int nameCount, const char *const *names,
                           int stateCount, const double *values, int groups, double *energies) {
    return guard([&] {
        const Batch &all = required(batch, name);
        const auto texts = readStateArguments(nameCount, names, stateCount, values, energies);
        const auto table = all.energies(texts, values, stateCount, groups);
        std::copy(table.begin(), table.end(), energies);
    });
}

} // namespace

fastnb_status fastnb_batch_create(int count, const OpenMM_System *const *systems,
                                  const OpenMM_Integrator *const *integrators, OpenMM_Platform *platform,
                                  const char *const *properties, fastnb_batch **batch) {
    return guard([&] {
        auto *&result = cleared(batch, "batch");
        Batch::checkCount("member", count);
        required(systems, "systems");
        required(integrators, "integrators");
        std::vector<Batch::Recipe> recipes;
        recipes.reserve(count);
        for (int i = 0; i < count; i++)
            recipes.push_back(readRecipe(systems[i], integrators[i], "s[" + std::to_string(i) + "]"));
        result = new fastnb_batch("member", recipes, reinterpret_cast<OpenMM::Platform *>(platform),
                                  readProperties(properties));
    });
}

void fastnb_batch_destroy(fastnb_batch *batch) {
    delete batch;
}

fastnb_status fastnb_batch_get(fastnb_batch *batch, int index, OpenMM_Context **context) {
    return getMember(batch, "batch", index, context);
}

fastnb_status fastnb_batch_step(fastnb_batch *batch, int steps, int *stopped) {
    return step(batch, "batch", steps, stopped);
}

fastnb_status fastnb_batch_minimize(fastnb_batch *batch, double tolerance, int max_iterations, int *stopped) {
    return guard([&] {
        std::vector<int> none(required(batch, "batch").count());
        batch->minimize(tolerance, max_iterations, stopped == nullptr ? none.data() : stopped);
    });
}

fastnb_status fastnb_batch_energies(fastnb_batch *batch, int name_count, const char *const *names,
                                    int state_count, const double *values, int groups, double *energies) {
    return findEnergies(batch, "batch", name_count, names, state_count, values, groups, energies);
}

fastnb_status fastnb_replicas_create(const OpenMM_System *system, const OpenMM_Integrator *integrator,
                                     int count, OpenMM_Platform *platform, const char *const *properties,
                                     fastnb_replicas **replicas) {
    return guard([&] {
        auto *&result = cleared(replicas, "replicas");
        Batch::checkCount("replica", count);
        result = new fastnb_batch("replica", std::vector(count, readRecipe(system, integrator, "")),
                                  reinterpret_cast<OpenMM::Platform *>(platform), readProperties(properties));
    });
}

void fastnb_replicas_destroy(fastnb_replicas *replicas) {
    delete replicas;
}

fastnb_status fastnb_replicas_get(fastnb_replicas *replicas, int index, OpenMM_Context **context) {
    return getMember(replicas, "replicas", index, context);
}

fastnb_status fastnb_replicas_step(fastnb_replicas *replicas, int steps, int *stopped) {
    return step(replicas, "replicas", steps, stopped);
}

fastnb_status fastnb_replicas_energies(fastnb_replicas *replicas, int name_count, const char *const *names,
                                       int state_count, const double *values, int groups, double *energies) {
    return findEnergies(replicas, "replicas", name_count, names, state_count, values, groups, energies);
}
