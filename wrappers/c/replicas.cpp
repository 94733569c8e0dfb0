// Replicas in C.
#include "openmm/replicas/replicas.h"

#include "state_arguments.h"

#include <algorithm>

using namespace fastnb;

struct fastnb_replicas : Replicas {
    using Replicas::Replicas;
};

namespace {

Replicas::Properties readProperties(const char *const *texts) {
    Replicas::Properties properties;
    for (; texts != nullptr && texts[0] != nullptr; texts += 2) {
        if (texts[1] == nullptr)
            throw Error(FASTNB_INVALID, std::string("the property '") + texts[0] + "' has no value");
        properties[texts[0]] = texts[1];
    }
    return properties;
}

} // namespace

fastnb_status fastnb_replicas_create(const OpenMM_System *system, const OpenMM_Integrator *integrator,
                                     int count, OpenMM_Platform *platform, const char *const *properties,
                                     fastnb_replicas **replicas) {
    return guard([&] {
        auto *&result = cleared(replicas, "replicas");
        result =
            new fastnb_replicas(unwrap<const OpenMM::System>(system, "system"),
                                unwrap<const OpenMM::Integrator>(integrator, "integrator"), count,
                                reinterpret_cast<OpenMM::Platform *>(platform), readProperties(properties));
    });
}

void fastnb_replicas_destroy(fastnb_replicas *replicas) {
    delete replicas;
}

fastnb_status fastnb_replicas_get(fastnb_replicas *replicas, int index, OpenMM_Context **context) {
    return guard([&] {
        auto *&result = cleared(context, "context");
        result = reinterpret_cast<OpenMM_Context *>(&required(replicas, "replicas").context(index));
    });
}

fastnb_status fastnb_replicas_step(fastnb_replicas *replicas, int steps, int *stopped) {
    return guard([&] {
        std::vector<int> none(required(replicas, "replicas").count());
        replicas->step(steps, stopped == nullptr ? none.data() : stopped);
    });
}

fastnb_status fastnb_replicas_energies(fastnb_replicas *replicas, int name_count, const char *const *names,
                                       int state_count, const double *values, int groups, double *energies) {
    return guard([&] {
        const Replicas &all = required(replicas, "replicas");
        const auto texts = readStateArguments(name_count, names, state_count, values, energies);
        const auto table = all.energies(texts, values, state_count, groups);
        std::copy(table.begin(), table.end(), energies);
    });
}
