// Canaries: each fails if OpenMM no longer does what a file of plugin/openmm/compat relies on.
#include "openmm/compat/context_impl.h"
#include "openmm/compat/force_name.h"
#include "openmm/compat/inner_contexts.h"
#include "openmm/compat/kept_alive.h"
#include "openmm/compat/last_impl.h"
#include "openmm/compat/stock_kernel.h"

#include <OpenMM.h>
#include <ReferenceKernelFactory.h>
#include <ReferencePlatform.h>

#include "support/check.h"

using namespace OpenMM;

#define CANARY(file, condition)                                                                              \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            FAIL("OpenMM has changed, so revise compat/%s: %s is false", file, #condition);                  \
    } while (0)

namespace {

// Keeps the Contexts that asked for a nonbonded kernel, in order.
class Host : public ReferencePlatform {
public:
    Host() { registerKernelFactory(CalcNonbondedForceKernel::Name(), new Factory(contexts)); }
    std::vector<ContextImpl *> contexts;

private:
    struct Factory : KernelFactory {
        explicit Factory(std::vector<ContextImpl *> &contexts) : contexts(contexts) {}
        KernelImpl *createKernelImpl(std::string /*name*/, const Platform & /*platform*/,
                                     ContextImpl &context) const override {
            contexts.push_back(&context);
            return fastnb::createStockKernel<ReferenceKernelFactory>(context).release();
        }
        std::vector<ContextImpl *> &contexts;
    };
};

NonbondedForce *twoCharges() {
    auto *const force = new NonbondedForce;
    force->addParticle(1, 1, 0);
    force->addParticle(1, 1, 0);
    return force;
}

struct Pair {
    explicit Pair(Force *force) {
        system.addParticle(1);
        system.addParticle(1);
        system.addForce(force);
        context = std::make_unique<Context>(system, integrator, host);
    }
    Host host;
    VerletIntegrator integrator{1}; // as an inner Context's
    System system;
    std::unique_ptr<Context> context;
};

bool hasPositions(ContextImpl &context) try {
    fastnb::checkHasPositions(context);
    return true;
} catch (const OpenMMException &) {
    return false;
}

void testPlainContext() {
    const Pair pair(twoCharges());
    ContextImpl &impl = fastnb::implOf(*pair.context);
    CANARY("context_impl.h", &impl == pair.host.contexts.at(0));
    CANARY("inner_contexts.h", !fastnb::isInsideCustomCVForce(impl));
    CANARY("context_impl.h", !hasPositions(impl));
    pair.context->setPositions({{0, 0, 0}, {1, 0, 0}});
    CANARY("context_impl.h", hasPositions(impl));
    CANARY("stock_kernel.h", fabs(impl.calcForcesAndEnergy(false, true) - 138.935) < 1e-3);
}

void testCustomCVForce() {
    auto *const force = new CustomCVForce("u");
    force->addCollectiveVariable("u", twoCharges());
    const Pair pair(force);
    CANARY("inner_contexts.h", fastnb::isInsideCustomCVForce(*pair.host.contexts.at(0)));
}

void testATMForce() {
    auto *const force = new ATMForce("u0");
    force->addParticle();
    force->addParticle();
    force->addForce(twoCharges());
    const Pair pair(force);
    ContextImpl &outer = fastnb::implOf(*pair.context);
    const auto &transfer = dynamic_cast<const ATMForceImpl &>(*outer.getForceImpls()[0]);
    const std::vector<ContextImpl *> &inner = pair.host.contexts;
    CANARY("inner_contexts.h", inner.size() == 2);
    for (size_t state = 0; state < 2; state++)
        CANARY("inner_contexts.h",
               &fastnb::implOf(*fastnb::innerContextsIn(transfer)[state]) == inner[state] &&
                   !fastnb::isInsideCustomCVForce(*inner[state]));
}

// What a LastImpl saw.
struct Life {
    bool sawAllParameters = false, hasEnded = false;
};

struct Witness : fastnb::LastImpl {
    explicit Witness(Life &life) : life(life) {}
    ~Witness() override { life.hasEnded = true; }
    void initialize(ContextImpl &context) override {
        life.sawAllParameters = context.getParameters().size() == 1;
    }
    Life &life;
};

struct WitnessFactory : KernelFactory {
    explicit WitnessFactory(Life &life) : life(life) {}
    KernelImpl *createKernelImpl(std::string /*name*/, const Platform & /*platform*/,
                                 ContextImpl &context) const override {
        CANARY("last_impl.h", context.getParameters().empty());
        fastnb::LastImpl::append(context, std::make_unique<Witness>(life));
        return fastnb::createStockKernel<ReferenceKernelFactory, CalcForcesAndEnergyKernel>(context)
            .release();
    }
    Life &life;
};

void testLastImpl() {
    Life life;
    NonbondedForce *const force = twoCharges();
    force->addGlobalParameter("a", 1);
    Pair pair(force);
    pair.host.registerKernelFactory(CalcForcesAndEnergyKernel::Name(), new WitnessFactory(life));
    pair.context->reinitialize();
    CANARY("last_impl.h", life.sawAllParameters && !life.hasEnded);
    pair.context.reset();
    CANARY("last_impl.h", life.hasEnded);
}

void testSmallReliances() {
    CANARY("kept_alive.h", std::has_virtual_destructor_v<ComputeContext::ReorderListener>);
    CANARY("force_name.h", fastnb::nameOf(NonbondedForce()) == "NonbondedForce");
}

} // namespace

int main() try {
    testPlainContext();
    testCustomCVForce();
    testATMForce();
    testLastImpl();
    testSmallReliances();
    return EXIT_SUCCESS;
} catch (const std::exception &error) {
    FAIL("%s", error.what());
}
