#include "openmm/step/bonded_terms.h"

#include "openmm/compat/kept_alive.h"

#include <openmm/common/ComputeForceInfo.h>

#include <algorithm>
#include <numeric>
#include <tuple>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

using Atoms = std::array<int, 4>;

struct Row {
    Atoms atoms = {-1, -1, -1, -1};
    BondedTerm term = {};
};

// A bond, an angle and a torsion are each the same from either end.
bool areSame(const Atoms &first, Atoms second) {
    if (first != second)
        std::reverse(second.begin(), std::find(second.begin(), second.end(), -1));
    return first == second;
}

struct Bonds {
    using Force = OpenMM::HarmonicBondForce;
    using Base = OpenMM::CalcHarmonicBondForceKernel;
    static constexpr const char *NOUN = "bond";
    static constexpr BondedKind KIND = HARMONIC_BOND;

    static int count(const Force &force) { return force.getNumBonds(); }
    static Row read(const Force &force, int index) {
        Row row;
        double length = 0, stiffness = 0;
        force.getBondParameters(index, row.atoms[0], row.atoms[1], length, stiffness);
        return {row.atoms, harmonic_term(length, stiffness)};
    }
};

struct Angles {
    using Force = OpenMM::HarmonicAngleForce;
    using Base = OpenMM::CalcHarmonicAngleForceKernel;
    static constexpr const char *NOUN = "angle";
    static constexpr BondedKind KIND = HARMONIC_ANGLE;

    static int count(const Force &force) { return force.getNumAngles(); }
    static Row read(const Force &force, int index) {
        Row row;
        double angle = 0, stiffness = 0;
        force.getAngleParameters(index, row.atoms[0], row.atoms[1], row.atoms[2], angle, stiffness);
        return {row.atoms, harmonic_term(angle, stiffness)};
    }
};

struct Torsions {
    using Force = OpenMM::PeriodicTorsionForce;
    using Base = OpenMM::CalcPeriodicTorsionForceKernel;
    static constexpr const char *NOUN = "torsion";
    static constexpr BondedKind KIND = PERIODIC_TORSION;

    static int count(const Force &force) { return force.getNumTorsions(); }
    static Row read(const Force &force, int index) {
        Row row;
        int periodicity = 0;
        double phase = 0, height = 0;
        force.getTorsionParameters(index, row.atoms[0], row.atoms[1], row.atoms[2], row.atoms[3], periodicity,
                                   phase, height);
        return {row.atoms, periodic_term(periodicity, phase, height)};
    }
};

// Tells OpenMM which molecules it may swap. It owns nothing, because OpenMM runs no destructor of it.
class ForceInfo final : public OpenMM::ComputeForceInfo {
public:
    explicit ForceInfo(const std::vector<Row> &rows) : rows(rows) {}

    int getNumParticleGroups() override { return int(rows.size()); }

    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        const Atoms &atoms = rows[index].atoms;
        particles.assign(atoms.begin(), std::find(atoms.begin(), atoms.end(), -1));
    }

    bool areGroupsIdentical(int first, int second) override {
        const double *const values = rows[first].term.values;
        return std::equal(values, values + 4, rows[second].term.values);
    }

private:
    const std::vector<Row> &rows;
};

} // namespace

// It computes nothing itself: the Context's evaluation launches all terms at once.
template <class Kind> class BondedTerms::Kernel : public Kind::Base {
public:
    using Force = typename Kind::Force;
    using Base = typename Kind::Base;

    explicit Kernel(std::shared_ptr<BondedTerms> all)
        : Base(Base::Name(), all->device.context.getPlatform()), all(std::move(all)) {}

    void initialize(const OpenMM::System & /*system*/, const Force &force) override {
        StepDevice &device = all->device;
        device.assignments[&force] = {Route::Own, "it is part of fastnb's bonded kernel", ""};
        std::vector<Atoms> atoms;
        atoms.reserve(Kind::count(force));
        for (int i = 0; i < Kind::count(force); i++)
            atoms.push_back(rows->emplace_back(Kind::read(force, i)).atoms);
        places = all->add(Kind::KIND, atoms, force);
        for (size_t i = 0; i < places.size(); i++)
            all->terms[places[i]] = (*rows)[i].term;
        keepAlive(device.compute(), rows);
        device.compute().addForce(info = new ForceInfo(*rows));
    }

    double execute(ContextImpl & /*context*/, bool /*forces*/, bool /*energy*/) override { return 0; }

    void copyParametersToContext(ContextImpl & /*context*/, const Force &force, int first,
                                 int last) override {
        if (size_t(Kind::count(force)) != rows->size())
            throw OpenMM::OpenMMException(std::string("updateParametersInContext: The number of ") +
                                          Kind::NOUN + "s has changed");
        first = std::max(first, 0);
        last = std::min(last, int(rows->size()) - 1);
        if (first > last)
            return;
        for (int i = first; i <= last; i++)
            if (!areSame(Kind::read(force, i).atoms, (*rows)[i].atoms))
                throw Error(FASTNB_INVALID, std::string("updateParametersInContext: the particles of ") +
                                                Kind::NOUN + " " + std::to_string(i) + " have changed");
        for (int i = first; i <= last; i++)
            all->terms[places[i]] = (*rows)[i].term = Kind::read(force, i).term;
        const auto [low, high] = std::minmax_element(&places[first], &places[last] + 1);
        all->send(*low, *high - *low + 1);
        const DeviceSelector selector(all->device.compute());
        all->device.compute().invalidateMolecules(info, false, true);
    }

private:
    const std::shared_ptr<BondedTerms> all;
    const std::shared_ptr<std::vector<Row>> rows = std::make_shared<std::vector<Row>>();
    std::vector<int> places;
    ForceInfo *info = nullptr; // OpenMM owns it
};

OpenMM::KernelImpl *BondedTerms::createKernel(const std::string &name, std::shared_ptr<BondedTerms> terms) {
    if (name == Bonds::Base::Name())
        return new Kernel<Bonds>(std::move(terms));
    if (name == Angles::Base::Name())
        return new Kernel<Angles>(std::move(terms));
    return name == Torsions::Base::Name() ? new Kernel<Torsions>(std::move(terms)) : nullptr;
}

std::vector<int> BondedTerms::add(BondedKind kind, const std::vector<Atoms> &atoms,
                                  const OpenMM::Force &force) {
    const int group = force.getForceGroup();
    const bool isPeriodic = force.usesPeriodicBoundaryConditions();
    if (isPeriodic && !atoms.empty())
        box.array();
    std::vector<int> order(atoms.size()), places(atoms.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](int a, int b) { return std::tie(atoms[a], a) < std::tie(atoms[b], b); });
    const Atoms *previous = nullptr;
    for (const int index : order) {
        const Atoms &own = atoms[index];
        places[index] = int(terms.size());
        if (previous != nullptr && *previous == own && kind == PERIODIC_TORSION &&
            interactions.back().term_count < MOST_TERMS)
            interactions.back().term_count++;
        else
            interactions.push_back(
                {kind, {own[0], own[1], own[2], own[3]}, places[index], 1, group, isPeriodic});
        terms.emplace_back();
        previous = &own;
        usedGroups |= 1U << group;
        for (const int atom : own)
            if (atom >= 0 && device.context.getSystem().isVirtualSite(atom))
                groupsOnSites |= 1U << group;
    }
    forces.insert(&force);
    return places;
}

void BondedTerms::send(size_t first, size_t count) const {
    if (onDevice.get() != nullptr)
        device.call(bonded_set_terms, onDevice.get(), first, count, &terms[first]);
}

Bonded *BondedTerms::created() {
    if (onDevice.get() == nullptr) {
        const BondedTable table = {interactions.size(), terms.size(), interactions.data(), terms.data(),
                                   box.buffer()};
        onDevice.create(bonded_create, device.coreRuntime(), &table);
        interactions = {};
    }
    return onDevice.get();
}

void BondedTerms::select(unsigned groups) {
    if ((groups & usedGroups) != 0)
        device.call(bonded_select, created(), groups & usedGroups);
}

bool BondedTerms::mayKeepApart(unsigned groups) const {
    return (groups & usedGroups) != 0 && (groups & (groupsOnSites | device.presentGroups(forces))) == 0;
}

void BondedTerms::selectApart(unsigned groups, const DeviceBuffer *kept) {
    if (apart.get() == nullptr)
        apart.create(groups_apart_create, device.stepper(), created());
    groups_apart_select(apart.get(), groups, kept);
}

} // namespace fastnb
