// Contexts that share a device and advance together. Replicas are a batch whose members have one System.
#pragma once

#include "openmm/support/private_integrator.h"

#include <openmm/Context.h>
#include <openmm/System.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace fastnb {

class IntegratorCopies;

class Batch {
public:
    using Properties = std::map<std::string, std::string>;

    // The System must outlive the batch. The integrator is copied.
    struct Recipe {
        const OpenMM::System *system;
        const OpenMM::Integrator *integrator;
    };

    // `noun` is what messages call a member. `platform` is null for OpenMM's choice for the first System.
    Batch(const char *noun, const std::vector<Recipe> &recipes, OpenMM::Platform *platform,
          const Properties &properties);

    // Throws unless there can be that many members.
    static void checkCount(const char *noun, int count);

    int count() const { return int(members.size()); }
    OpenMM::Context &context(int index) const;

    // For `stopped`, see Members.
    void step(int steps, int *stopped);
    void minimize(double tolerance, int maxIterations, int *stopped);
    // A row of computeStateEnergies for each member. The count must not be negative.
    std::vector<double> energies(const std::vector<std::string> &names, const double *values, int stateCount,
                                 int groups) const;

private:
    class Member {
    public:
        Member(const IntegratorCopies &copies, int index, int count);
        Member(const Member &) = delete;
        Member &operator=(const Member &) = delete;
        ~Member();

        const std::unique_ptr<OpenMM::Integrator> integrator;
        std::unique_ptr<OpenMM::Context> context;
        std::shared_ptr<void> firstStepMemory; // until all members are made

    private:
        int prepareSeed();

        int ownSeed; // while it stands in for the user's 0
        bool hasBegun = false;
    };

    void addMembers(const std::vector<Recipe> &recipes);
    std::unique_ptr<Member> makeMember(const OpenMM::System &system, const IntegratorCopies &copies,
                                       int index, int count) const;
    // Names the member in what `work` throws, unless all members are alike.
    template <class Work> void blame(size_t index, const Work &work) const;
    std::vector<OpenMM::Context *> contexts() const;

    const std::string noun;
    bool membersAreAlike = true;

    // A linked Context borrows the device from another, which must outlive it and never be reinitialized. No
    // member could promise that.
    OpenMM::System ownerSystem;
    PrivateIntegrator ownerIntegrator;
    std::unique_ptr<OpenMM::Context> owner;

    std::vector<std::unique_ptr<Member>> members;
};

} // namespace fastnb
