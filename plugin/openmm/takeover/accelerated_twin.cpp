#include "openmm/takeover/accelerated_twin.h"

#include "openmm/compat/context_impl.h"
#include "openmm/convert/accelerate.h"
#include "openmm/convert/pairs/absorb_pairs.h"
#include "openmm/convert/symbolic/refusal.h"
#include "openmm/support/error.h"
#include "openmm/support/private_integrator.h"
#include "openmm/takeover/custom_copy.h"
#include "openmm/takeover/edits.h"

#include <openmm/HarmonicBondForce.h>

#include <algorithm>
#include <optional>

using OpenMM::ContextImpl;
using OpenMM::CustomNonbondedForce;
using OpenMM::Force;
using OpenMM::NonbondedForce;
using OpenMM::Vec3;

namespace fastnb {
namespace {

// One of the two is set.
struct Copy {
    explicit Copy(const Force &force) : original(&force) {
        if (const auto *const pairs = dynamic_cast<const CustomNonbondedForce *>(&force))
            custom = copyOf(*pairs);
        else
            nonbonded = std::make_unique<NonbondedForce>(dynamic_cast<const NonbondedForce &>(force));
    }

    const Force *original;
    std::unique_ptr<NonbondedForce> nonbonded;
    std::unique_ptr<CustomNonbondedForce> custom;
};

// Only the GPU platforms run generated code, but all have a FastNonbondedForce's virial.
std::unique_ptr<Force> withVirial(const CustomNonbondedForce &custom) {
    std::unique_ptr<Force> force;
    if (refusalOf([&] { force = replacePairs(custom, recognizePairs(custom, {ANY_CLASS_COUNT, THOROUGH})); }))
        force = copyOf(custom);
    return force;
}

struct PrivateContext {
    OpenMM::System system;
    PrivateIntegrator integrator;
    std::unique_ptr<OpenMM::Context> context;
};

class AcceleratedTwin final : public Twin {
public:
    AcceleratedTwin(ContextImpl &leader, const std::vector<const Force *> &forces) : leader(leader) {
        leader.getSystem().getDefaultPeriodicBoxVectors(defaultBox[0], defaultBox[1], defaultBox[2]);
        for (const Force *const force : forces)
            copies.emplace_back(*force);
    }

    bool hasCopyOf(const Force *force) const override {
        return std::any_of(copies.begin(), copies.end(),
                           [&](const Copy &copy) { return copy.original == force; });
    }

    void update(const NonbondedForce &force, int firstParticle, int lastParticle) override {
        change(force, [&](Copy &copy) {
            // The leader has judged which exceptions may have terms.
            Edits edits(force, *copy.nonbonded, std::vector<bool>(force.getNumExceptions()));
            for (int i = firstParticle; i <= lastParticle; i++)
                edits.addParticle(i, particleRowsOf(force)[i]);
            edits.exchange(*copy.nonbonded);
            if (force.getUseDispersionCorrection()) // an update turns OpenMM's on, but never off
                copy.nonbonded->setUseDispersionCorrection(true);
        });
    }

    void update(const CustomNonbondedForce &force, int firstParticle, int lastParticle) override {
        change(force, [&](Copy &copy) {
            if (auto updated = updatedCopy(*copy.custom, force, firstParticle, lastParticle))
                copy.custom = std::move(updated);
        });
    }

    ContextImpl &follow() override {
        if (failure)
            throw Error(FASTNB_INVALID,
                        "the pressure tensor needs the Context to be reinitialized, after " + *failure);
        std::vector<Vec3> positions;
        leader.getPositions(positions);
        if (!own)
            own = createContext(positions.size());
        ContextImpl &context = implOf(*own->context);
        Vec3 box[3];
        leader.getPeriodicBoxVectors(box[0], box[1], box[2]);
        context.setPeriodicBoxVectors(box[0], box[1], box[2]);
        context.setPositions(positions);
        for (const auto &[name, value] : context.getParameters())
            context.setParameter(name, leader.getParameter(name));
        return context;
    }

private:
    // What a Custom copy is recognised as may depend on any of their values, so the Context is made anew.
    template <class Edit> void change(const Force &force, Edit edit) try {
        for (Copy &copy : copies)
            if (copy.original == &force) {
                own.reset();
                edit(copy);
            }
    } catch (const Error &error) {
        failure = error.cause();
    }

    std::unique_ptr<PrivateContext> createContext(size_t particleCount) const {
        auto made = std::make_unique<PrivateContext>();
        OpenMM::System &system = made->system;
        system.setDefaultPeriodicBoxVectors(defaultBox[0], defaultBox[1], defaultBox[2]);
        for (size_t i = 0; i < particleCount; i++)
            system.addParticle(1);
        for (const Copy &copy : copies) {
            if (copy.custom)
                system.addForce(withVirial(*copy.custom).release());
            else
                system.addForce(new NonbondedForce(*copy.nonbonded));
        }
        // The leader's System is periodic, though perhaps by none of these.
        auto periodic = std::make_unique<OpenMM::HarmonicBondForce>();
        periodic->setUsesPeriodicBoundaryConditions(true);
        system.addForce(periodic.release());
        accelerate(system);
        made->context.reset(leader.createLinkedContext(system, made->integrator));
        return made;
    }

    ContextImpl &leader;
    Vec3 defaultBox[3]; // from which the mesh follows
    std::vector<Copy> copies;
    std::optional<std::string> failure;
    std::unique_ptr<PrivateContext> own;
};

} // namespace

std::unique_ptr<Twin> createTwin(ContextImpl &leader, const std::vector<const Force *> &forces) {
    return std::make_unique<AcceleratedTwin>(leader, forces);
}

} // namespace fastnb
