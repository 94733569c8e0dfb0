// The long-range correction of a Custom force, and its derivatives.
#pragma once

#include "openmm/custom/groups.h"
#include "openmm/custom/pair_expression.h"
#include "openmm/expression/routine.h"

#include <unordered_map>

namespace fastnb {

// Particles of one kind have the same parameters and class. An integral for each pair of kinds is kept for
// the latest globals, and the total for many.
class LongRangeCorrection {
public:
    // The groups and the expression's tables must outlive this object.
    LongRangeCorrection(const PairExpression &expression, const InteractionGroups &groups, int particleCount,
                        int threadCount);

    // Each particle must be set before the first result is asked for.
    void setParticle(int particle, const double *parameters);
    void tablesChanged();

    // Times the volume.
    double energy(const std::vector<double> &globals) { return total(terms[0], globals); }
    double derivative(size_t index, const std::vector<double> &globals) {
        return total(terms[1 + index], globals);
    }

private:
    struct Kind {
        std::string key;
        std::vector<double> parameters;
        int groupClass;
        long long count; // zero once its place is free
    };

    struct Term {
        Routine routine;
        std::vector<int> usedGlobals;
        std::unordered_map<std::string, double> totals; // by those globals' values
        std::string latest;
        std::vector<double> integrals; // a triangle, with NaN where one is not known
    };

    using KindPair = std::array<int, 2>;

    int kindFor(const double *parameters, int groupClass);
    double pairCount(int first, int second) const;
    void integrate(Term &term, const std::vector<double> &globals, const std::vector<KindPair> &pairs) const;
    double total(Term &term, const std::vector<double> &globals);

    const InteractionGroups &groups;
    const Tables &tables;
    const int parameterCount, threadCount;
    const double cutoff;
    const std::optional<double> switchDistance;
    std::vector<int> usedParameters;
    std::vector<Term> terms;
    std::vector<Kind> kinds;
    std::unordered_map<std::string, int> kindsByKey;
    std::vector<int> freePlaces, kindOfParticle;
};

} // namespace fastnb
