#include "openmm/differences.h"

#include <algorithm>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

constexpr int WORTH_THREADS = 20000; // comparisons

bool differs(const NonbondedForce &force, int index, const Parameters &was) {
    double charge = 0, sigma = 0, epsilon = 0;
    force.getParticleParameters(index, charge, sigma, epsilon);
    return charge != was.charge || sigma != was.sigma || epsilon != was.epsilon;
}

bool differs(const NonbondedForce &force, int index, const Exception &was) {
    int first = 0, second = 0;
    double charge = 0, sigma = 0, epsilon = 0;
    force.getExceptionParameters(index, first, second, charge, sigma, epsilon);
    return first != was.atoms[0] || second != was.atoms[1] || charge != was.parameters.charge ||
           sigma != was.parameters.sigma || epsilon != was.parameters.epsilon;
}

Range shareOf(Range range, size_t part, size_t parts) {
    const size_t count = std::max(range.end - range.begin, 0);
    return {range.begin + int(count * part / parts), range.begin + int(count * (part + 1) / parts)};
}

template <class Entry>
std::vector<int> compare(const NonbondedForce &force, const Entry *entries, Range range) {
    std::vector<int> found;
    for (int index = range.begin; index < range.end; index++)
        if (differs(force, index, entries[index]))
            found.push_back(index);
    return found;
}

} // namespace

Differences findDifferences(const NonbondedForce &force, const ModelSpec &current, Range suspects,
                            OpenMM::ThreadPool *pool) {
    const bool isThreaded = pool != nullptr && pool->getNumThreads() > 1 &&
                            std::max(current.exception_count, suspects.end - suspects.begin) > WORTH_THREADS;
    std::vector<Differences> parts(isThreaded ? pool->getNumThreads() : 1);
    const auto search = [&](size_t part) {
        parts[part] = {
            compare(force, current.particles, shareOf(suspects, part, parts.size())),
            compare(force, current.exceptions, shareOf({0, current.exception_count}, part, parts.size()))};
    };
    if (isThreaded) {
        pool->execute([&](OpenMM::ThreadPool & /*threads*/, int part) { search(part); });
        pool->waitForThreads();
    } else {
        search(0);
    }
    Differences all;
    for (const Differences &part : parts) {
        all.particles.insert(all.particles.end(), part.particles.begin(), part.particles.end());
        all.exceptions.insert(all.exceptions.end(), part.exceptions.begin(), part.exceptions.end());
    }
    return all;
}

} // namespace fastnb
