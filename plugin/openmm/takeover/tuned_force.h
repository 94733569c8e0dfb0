// A NonbondedForce whose kernel reads a private draft of it, which may also hold the Lennard-Jones terms of
// absorbed Custom forces. It carries each force's updates to the draft, and makes the kernel anew where that
// can't take one. The user's forces are read only in their own updates.
#pragma once

#include "openmm/convert/pairs/recognize_pairs.h"
#include "openmm/dispatch/pair_forces.h"
#include "openmm/takeover/pair_terms.h"

namespace fastnb {

class TunedForce : public std::enable_shared_from_this<TunedForce> {
public:
    struct AbsorbedForce {
        CustomDispatcher *dispatcher;
        std::unique_ptr<OpenMM::CustomNonbondedForce> copy;
        std::optional<RecognizedPairs> pairs;   // of the copy
        std::string refusal;                    // why there are none
        std::unique_ptr<GeneralKernel> general; // for when it has to leave
        bool isGeneralActive = false;
    };

    // Null if a kernel can as well read the user's force. The candidates could all take the general route.
    static std::shared_ptr<TunedForce> createIfUseful(PairForces &pairForces, Dispatcher &nonbonded,
                                                      const std::vector<CustomDispatcher *> &candidates);
    TunedForce(PairForces &pairForces, Dispatcher &nonbonded, std::vector<AbsorbedForce> absorbed);

    // Settles which of the Custom forces stay absorbed. The kernel is still to be initialized, with draft().
    std::unique_ptr<FastKernel> createFirstKernel();
    const FastNonbondedForce &draft() const { return merged; }
    bool absorbs(const CustomDispatcher &custom) const;

    // From then on the dispatchers own this. An absorbed force's kernel is not active yet.
    void takeUpdates();
    void takeUpdates(CustomDispatcher &dispatcher, std::unique_ptr<GeneralKernel> general);

private:
    struct Merge {
        PairTerms terms;
        std::vector<std::string> refusals; // for each absorbed force, why it can't stay; empty if it can
    };

    Merge merge(const FastNonbondedForce &terms) const;
    Merge withoutAbsorbed(const FastNonbondedForce &terms, const std::string &cause) const;
    AbsorbedForce &entryOf(const CustomDispatcher &custom);
    void dropRefused(const std::vector<std::string> &refusals);

    // Each of these changes nothing if it throws.
    void updateNonbonded(const OpenMM::NonbondedForce &force, int firstParticle, int lastParticle);
    void updateAbsorbed(AbsorbedForce &entry, const OpenMM::CustomNonbondedForce &force, int firstParticle,
                        int lastParticle);
    void mergeAgain(const FastNonbondedForce &terms);
    void adopt(const Merge &next);
    void send(const OpenMM::NonbondedForce &source, int firstParticle, int lastParticle);
    void remakeKernel();

    void fuseIfNeeded();

    PairForces &pairForces;
    Dispatcher &nonbonded;
    FastNonbondedForce merged;
    const std::vector<bool> pureExclusions;
    std::vector<AbsorbedForce> absorbed;
    PairTerms ownTerms; // the NonbondedForce's; with nothing absorbed they are the draft's, and this is stale
    int mergesAfterUpdates = 0;
    bool needsFusing = false;
};

} // namespace fastnb
