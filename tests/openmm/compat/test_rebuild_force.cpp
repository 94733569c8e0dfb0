// Fails if moving a NonbondedForce starts to allocate, which could throw while the object is gone, or loses
// some of its contents.
#include "openmm/compat/rebuild_force.h"

#include <openmm/serialization/XmlSerializer.h>

#include "support/check.h"

#include <new>
#include <sstream>

using OpenMM::NonbondedForce;

namespace {

struct Subclass : NonbondedForce {
    explicit Subclass(NonbondedForce &&contents) : NonbondedForce(std::move(contents)) {}
};

std::string xmlOf(const NonbondedForce &force) {
    const NonbondedForce stock(
        force); // NOLINT(performance-unnecessary-copy-initialization): drops the subclass
    std::ostringstream text;
    OpenMM::XmlSerializer::serialize(&stock, "Force", text);
    return text.str();
}

} // namespace

int main() try {
    const std::string longName(100, 'x'); // too long to live inside a string
    auto *const force = new NonbondedForce;
    force->setName(longName);
    force->setForceGroup(3);
    force->addParticle(1, 2, 3);
    force->addParticle(4, 5, 6);
    force->addException(0, 1, 7, 8, 9);
    force->addGlobalParameter(longName, 1);
    force->addParticleParameterOffset(longName, 0, 1, 2, 3);
    force->addExceptionParameterOffset(longName, 0, 4, 5, 6);
    const std::string before = xmlOf(*force);
    const std::string *const global = &force->getGlobalParameterName(0);

    Subclass &rebuilt = fastnb::rebuildAs<Subclass>(*force, [](void *address, NonbondedForce &&contents) {
        return new (address) Subclass(std::move(contents));
    });
    CHECK(static_cast<NonbondedForce *>(&rebuilt) == force);
    CHECK(&rebuilt.getGlobalParameterName(0) == global); // moved, and not copied
    CHECK(xmlOf(rebuilt) == before);
    delete &rebuilt;
} catch (const std::exception &error) {
    FAIL("%s", error.what());
}
