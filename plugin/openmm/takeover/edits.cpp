#include "openmm/takeover/edits.h"

#include "openmm/support/error.h"

#include <algorithm>
#include <cstring>
#include <set>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

[[noreturn]] void refuse(const std::string &cause) {
    throw Error(FASTNB_INVALID, "updateParametersInContext: " + cause);
}

bool differ(const ExceptionRow *left, const ExceptionRow *right, int count) {
    return std::memcmp(static_cast<const void *>(left), static_cast<const void *>(right),
                       count * sizeof(ExceptionRow)) != 0;
}

void checkGlobalsAreKnown(const std::vector<OffsetEntry> &offsets, const NonbondedForce &copy) {
    std::set<std::string> known;
    for (int i = 0; i < copy.getNumGlobalParameters(); i++)
        known.insert(copy.getGlobalParameterName(i));
    for (const OffsetEntry &offset : offsets)
        if (known.count(offset.parameter) == 0)
            refuse("an offset uses the global parameter '" + offset.parameter +
                   "', which the force did not have when this Context was made");
}

template <class Setter>
void exchangeOffsets(std::vector<OffsetEntry> &offsets, std::vector<OffsetEntry> present,
                     NonbondedForce &copy, Setter set) {
    for (const auto &[index, parameter, target, charge, sigma, epsilon] : offsets)
        (copy.*set)(index, parameter, target, charge, sigma, epsilon);
    offsets = std::move(present);
}

} // namespace

void checkSameCount(const std::string &what, int before, int now) {
    if (before != now)
        refuse("the number of " + what + " has changed from " + std::to_string(before) + " to " +
               std::to_string(now));
}

std::vector<bool> findPureExclusions(const NonbondedForce &force) {
    const ExceptionRow *const rows = exceptionRowsOf(force);
    std::vector<bool> isPure(force.getNumExceptions());
    for (size_t i = 0; i < isPure.size(); i++)
        isPure[i] = !rows[i].hasTerms();
    for (const OffsetEntry &offset : exceptionOffsetsOf(force))
        isPure[offset.target] = false;
    return isPure;
}

Edits::Edits(const NonbondedForce &force, const NonbondedForce &copy, const std::vector<bool> &pureExclusions)
    : particleOffsets(particleOffsetsOf(force)), exceptionOffsets(exceptionOffsetsOf(force)) {
    checkSameCount("particles", copy.getNumParticles(), force.getNumParticles());
    checkSameCount("exceptions", copy.getNumExceptions(),
                   countExceptionsInUpdate(force, copy.getNumExceptions()));
    checkSameCount("particle offsets", copy.getNumParticleParameterOffsets(), int(particleOffsets.size()));
    checkSameCount("exception offsets", copy.getNumExceptionParameterOffsets(), int(exceptionOffsets.size()));
    checkGlobalsAreKnown(particleOffsets, copy);
    checkGlobalsAreKnown(exceptionOffsets, copy);
    addExceptions(force, copy, pureExclusions);
    for (int i = 0; i < copy.getNumGlobalParameters(); i++) {
        const bool isKept = i < force.getNumGlobalParameters() &&
                            force.getGlobalParameterName(i) == copy.getGlobalParameterName(i);
        defaults.push_back((isKept ? force : copy).getGlobalParameterDefaultValue(i));
    }
}

// All are compared, because OpenMM takes no note of one that addException replaces.
void Edits::addExceptions(const NonbondedForce &force, const NonbondedForce &copy,
                          const std::vector<bool> &pureExclusions) {
    constexpr int BLOCK = 256;
    const ExceptionRow *const now = exceptionRowsOf(force), *const before = exceptionRowsOf(copy);
    for (int first = 0; first < copy.getNumExceptions(); first += BLOCK) {
        const int end = std::min(first + BLOCK, copy.getNumExceptions());
        if (!differ(now + first, before + first, end - first))
            continue;
        for (int i = first; i < end; i++) {
            if (pureExclusions[i] && !now[i].hasTerms()) // stock does not read its particles
                continue;
            if (std::minmax(now[i].first, now[i].second) != std::minmax(before[i].first, before[i].second))
                refuse("the particles of exception " + std::to_string(i) + " have changed");
            if (pureExclusions[i] && now[i].hasTerms())
                refuse("the set of non-excluded exceptions has changed: exception " + std::to_string(i) +
                       " was zero when the Context was made");
            exceptions.emplace_back(i, now[i]);
        }
    }
}

void Edits::exchange(NonbondedForce &copy) {
    for (auto &[index, row] : particles) {
        const ParticleRow next = std::exchange(row, particleRowsOf(copy)[index]);
        copy.setParticleParameters(index, next.charge, next.sigma, next.epsilon);
    }
    for (auto &[index, row] : exceptions) {
        const ExceptionRow next = std::exchange(row, exceptionRowsOf(copy)[index]);
        copy.setExceptionParameters(index, next.first, next.second, next.chargeProduct, next.sigma,
                                    next.epsilon);
    }
    exchangeOffsets(particleOffsets, particleOffsetsOf(copy), copy,
                    &NonbondedForce::setParticleParameterOffset);
    exchangeOffsets(exceptionOffsets, exceptionOffsetsOf(copy), copy,
                    &NonbondedForce::setExceptionParameterOffset);
    for (int i = 0; i < copy.getNumGlobalParameters(); i++)
        copy.setGlobalParameterDefaultValue(
            i, std::exchange(defaults[i], copy.getGlobalParameterDefaultValue(i)));
}

} // namespace fastnb
