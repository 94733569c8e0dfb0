#include "openmm/custom/long_range.h"

#include "openmm/custom/tail_integral.h"
#include "openmm/expression/derivative.h"
#include "openmm/expression/float_decisions.h"
#include "openmm/support/run_on_threads.h"

#include <algorithm>
#include <cmath>

namespace fastnb {
namespace {

constexpr size_t MAX_TOTALS = 4096, INTEGRALS_PER_THREAD = 16;
constexpr int NO_KIND = -1;

std::string bytesOf(const double *values, const std::vector<int> &indices) {
    std::string bytes;
    for (const int index : indices)
        bytes.append(reinterpret_cast<const char *>(values + index), sizeof(double));
    return bytes;
}

size_t placeInTriangle(size_t first, size_t second) {
    const auto [low, high] = std::minmax(first, second);
    return high * (high + 1) / 2 + low;
}

} // namespace

LongRangeCorrection::LongRangeCorrection(const PairExpression &expression, const InteractionGroups &groups,
                                         int particleCount, int threadCount)
    : groups(groups), tables(expression.tables), parameterCount(int(expression.parameters.size())),
      threadCount(threadCount), cutoff(expression.cutoff), switchDistance(expression.switchDistance),
      kindOfParticle(particleCount, NO_KIND) {
    Graph graph = pairGraph(Products::Regrouped);
    const NodeId energy = expression.energyIn(graph, Semantics::Host);
    usedParameters = Routine(graph, {energy, mirror(graph, energy)}).indicesOf(FIRST);
    std::vector<NodeId> roots = {energy};
    for (const int global : expression.derivativeGlobals)
        roots.push_back(fastnb::derivative(graph, energy, graph.input(GLOBALS, global)));
    FloatDecisions decide(graph, [](const Node &node) { return (node.dependence & on(DISTANCE)) == 0; });
    for (const NodeId root : roots) {
        Term &term = terms.emplace_back();
        term.routine = Routine(graph, {expression.isInFloats ? decide(root) : root});
        term.usedGlobals = term.routine.indicesOf(GLOBALS);
    }
}

int LongRangeCorrection::kindFor(const double *parameters, int groupClass) {
    const std::string key = bytesOf(parameters, usedParameters) + std::to_string(groupClass);
    if (const auto found = kindsByKey.find(key); found != kindsByKey.end())
        return found->second;
    int place = int(kinds.size());
    if (freePlaces.empty()) {
        kinds.emplace_back();
    } else {
        place = freePlaces.back();
        freePlaces.pop_back();
        for (Term &term : terms)
            for (size_t other = 0; placeInTriangle(place, other) < term.integrals.size(); other++)
                term.integrals[placeInTriangle(place, other)] = NAN;
    }
    kinds[place] = {key, {parameters, parameters + parameterCount}, groupClass, 0};
    return kindsByKey[key] = place;
}

void LongRangeCorrection::setParticle(int particle, const double *parameters) {
    const int before = kindOfParticle[particle], after = kindFor(parameters, groups.classOf(particle));
    if (after == before)
        return;
    kindOfParticle[particle] = after;
    kinds[after].count++;
    if (before != NO_KIND && --kinds[before].count == 0) {
        kindsByKey.erase(kinds[before].key);
        freePlaces.push_back(before);
    }
    for (Term &term : terms)
        if (!term.totals.empty())
            term.totals.clear();
}

void LongRangeCorrection::tablesChanged() {
    for (Term &term : terms) {
        term.totals.clear();
        term.integrals.clear();
    }
}

// As OpenMM counts: exclusions are not taken off, and without groups a particle pairs with itself too.
double LongRangeCorrection::pairCount(int first, int second) const {
    const Kind &a = kinds[first], &b = kinds[second];
    const long long pairs =
        first != second ? a.count * b.count : a.count * (a.count + (groups.exist() ? -1 : 1)) / 2;
    return double(pairs) * std::fabs(groups.multiplicity(a.groupClass, b.groupClass));
}

// Not in OpenMM's pool of threads, which a stock force's correction may be using at this time.
void LongRangeCorrection::integrate(Term &term, const std::vector<double> &globals,
                                    const std::vector<KindPair> &pairs) const {
    const size_t shares = std::clamp<size_t>(pairs.size() / INTEGRALS_PER_THREAD, 1, threadCount);
    runOnThreads(shares, [&](size_t share) {
        TailIntegral integral(term.routine, cutoff, switchDistance);
        for (size_t i = share; i < pairs.size(); i += shares) {
            const auto [first, second] = pairs[i];
            term.integrals[placeInTriangle(first, second)] =
                integral({globals.data(), kinds[first].parameters.data(), kinds[second].parameters.data()},
                         tables.entries().data());
        }
    });
}

double LongRangeCorrection::total(Term &term, const std::vector<double> &globals) {
    const std::string key = bytesOf(globals.data(), term.usedGlobals);
    if (const auto found = term.totals.find(key); found != term.totals.end())
        return found->second;
    if (key != term.latest)
        term.integrals.clear();
    term.latest = key;
    term.integrals.resize(placeInTriangle(0, kinds.size()), NAN);

    std::vector<KindPair> pairs, missing;
    for (int second = 0; second < int(kinds.size()); second++)
        for (int first = 0; first <= second; first++)
            if (pairCount(first, second) != 0)
                pairs.push_back({first, second});
    std::copy_if(pairs.begin(), pairs.end(), std::back_inserter(missing), [&](KindPair pair) {
        return std::isnan(term.integrals[placeInTriangle(pair[0], pair[1])]);
    });
    integrate(term, globals, missing);

    double sum = 0;
    for (const auto [first, second] : pairs)
        sum += pairCount(first, second) * term.integrals[placeInTriangle(first, second)];
    if (term.totals.size() == MAX_TOTALS)
        term.totals.clear();
    const auto particles = double(kindOfParticle.size());
    return term.totals[key] = 4 * M_PI * particles / (particles + 1) * sum;
}

} // namespace fastnb
