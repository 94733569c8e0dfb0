// Hosts that Python can't make: another version of OpenMM, an unregistered platform, and one without a
// plugin.
#include "openmm/force/FastNonbondedForce.h"

#include <OpenMM.h>
#include <ReferencePlatform.h>
#include <fastnb.h>

#include "support/check.h"

using fastnb::FastNonbondedForce;

namespace {

std::string &reportedVersion() {
    static std::string version = BUILT_FOR ".2";
    return version;
}

// It has stock's kernels, as the HIP platform does.
class HipPlatform : public OpenMM::ReferencePlatform {
public:
    const std::string &getName() const override { return name; }

private:
    std::string name = "HIP";
};

// The engine and its reason, or the error.
std::string outcome(OpenMM::Platform &platform, FastNonbondedForce::MeshMethod method,
                    FastNonbondedForce::MixingRule rule = FastNonbondedForce::LorentzBerthelot) try {
    OpenMM::System system;
    auto *const force = new FastNonbondedForce;
    system.addForce(force);
    system.addParticle(1);
    force->addParticle(1, 1, 0);
    force->setNonbondedMethod(OpenMM::NonbondedForce::PME);
    force->setMeshMethod(method);
    force->setMixingRule(rule);
    OpenMM::VerletIntegrator integrator(0.001);
    OpenMM::Context context(system, integrator, platform);

    fastnb_report *report = nullptr;
    CHECK(fastnb_describe(reinterpret_cast<OpenMM_Context *>(&context), &report) == FASTNB_OK);
    std::string text =
        std::string(fastnb_report_text(report, 0, "engine")) + ", " + fastnb_report_text(report, 0, "reason");
    fastnb_report_destroy(report);
    return text;
} catch (const OpenMM::OpenMMException &error) {
    return error.what();
}

bool contains(const std::string &text, const char *words) {
    return text.find(words) != std::string::npos;
}

fastnb_status install(OpenMM::Platform &platform) {
    return fastnb_install(reinterpret_cast<OpenMM_Platform *>(&platform));
}

void testOtherVersion(const char *version) {
    reportedVersion() = version;
    OpenMM::Platform::loadPluginLibrary(REFERENCE_PLUGIN);
    CHECK(fastnb_enable(0) == FASTNB_WRONG_VERSION);
    CHECK(contains(fastnb_error_message(), version));
    CHECK(contains(outcome(OpenMM::Platform::getPlatform("Reference"), FastNonbondedForce::Auto),
                   "needs OpenMM " BUILT_FOR));
}

void testUnregisteredPlatform() {
    OpenMM::ReferencePlatform platform;
    CHECK(contains(outcome(platform, FastNonbondedForce::Auto), "openmm, the plugin was not installed"));
    CHECK(install(platform) == FASTNB_OK);
    CHECK(contains(outcome(platform, FastNonbondedForce::Prolate), "fastnb, it is a FastNonbondedForce"));
}

void testPlatformWithoutPlugin() {
    HipPlatform platform;
    CHECK(install(platform) == FASTNB_UNSUPPORTED);
    CHECK(contains(outcome(platform, FastNonbondedForce::BSpline),
                   "openmm, the plugin was not installed on the HIP"));
    CHECK(contains(outcome(platform, FastNonbondedForce::Prolate), "not available on the HIP platform"));
    CHECK(contains(outcome(platform, FastNonbondedForce::Auto, FastNonbondedForce::Geometric),
                   "the Geometric mixing rule is not available on the HIP platform"));
}

void testOtherSubclassIsLeft() {
    struct Other : OpenMM::NonbondedForce {};
    OpenMM::System system;
    system.addForce(new Other);
    CHECK(fastnb_accelerate(reinterpret_cast<OpenMM_System *>(&system), nullptr) == FASTNB_OK);
    CHECK(dynamic_cast<Other *>(&system.getForce(0)) != nullptr);
    CHECK(fastnb_force_convert(reinterpret_cast<OpenMM_NonbondedForce *>(&system.getForce(0))) ==
          FASTNB_UNSUPPORTED);
}

// As when the allocator gives a new force the address of one that removeForce has deleted.
void testUpdateFromANewForceAtTheSameAddress() {
    const auto fill = [](FastNonbondedForce *force, double charge) {
        force->addParticle(1, 1, 0);
        force->addParticle(charge, 1, 0);
    };
    OpenMM::System system;
    auto *force = new FastNonbondedForce;
    fill(force, 1);
    system.addForce(force);
    system.addParticle(1);
    system.addParticle(1);
    OpenMM::VerletIntegrator integrator(0.001);
    OpenMM::Context context(system, integrator, OpenMM::Platform::getPlatform("Reference"));
    context.setPositions({{0, 0, 0}, {1, 0, 0}});
    const double before = context.getState(OpenMM::State::Energy).getPotentialEnergy();
    force->~FastNonbondedForce();
    force = new (force) FastNonbondedForce;
    fill(force, 3);
    force->updateParametersInContext(context);
    CHECK_CLOSE(context.getState(OpenMM::State::Energy).getPotentialEnergy(), 3 * before, 1e-9);
}

} // namespace

// Takes the place of the library's own.
const std::string &OpenMM::Platform::getOpenMMVersion() {
    return reportedVersion();
}

int main() try {
    for (const char *version : {"8.3.1", "8.7", BUILT_FOR "0"})
        testOtherVersion(version);

    reportedVersion() = BUILT_FOR;
    OpenMM::Platform::loadPluginLibrary(REFERENCE_PLUGIN);
    testUnregisteredPlatform();
    testPlatformWithoutPlugin();
    testOtherSubclassIsLeft();
    testUpdateFromANewForceAtTheSameAddress();
    return EXIT_SUCCESS;
} catch (const std::exception &error) {
    FAIL("%s", error.what());
}
