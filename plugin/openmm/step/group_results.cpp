#include "openmm/step/group_results.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace fastnb {
namespace {

void note(std::vector<GroupRequest> &requests, const GroupRequest &request) {
    const auto known = std::find_if(requests.begin(), requests.end(),
                                    [&](const GroupRequest &each) { return each.groups == request.groups; });
    if (known == requests.end())
        requests.push_back(request);
    else
        *known = {request.groups, known->forces || request.forces, known->energy || request.energy};
}

// Evaluations, and which of them add up to the energy of each mask of groups.
struct Division {
    std::vector<GroupRequest> parts;
    std::map<unsigned, std::vector<size_t>> terms;
};

// The forces must be evaluated anyway, so their groups are the first choice. A part that gives no energy is
// left for its update to evaluate.
Division divide(std::vector<GroupRequest> requests, unsigned present) {
    const auto size = [&](const GroupRequest &each) {
        return std::pair(std::bitset<32>(each.groups & present).count(), each.groups);
    };
    Division division;
    for (const GroupRequest &request : requests)
        if (request.forces)
            division.parts.push_back({request.groups, true, false});
    std::sort(requests.begin(), requests.end(),
              [&](const auto &a, const auto &b) { return size(a) < size(b); });
    for (const GroupRequest &request : requests) {
        if (!request.energy)
            continue;
        std::vector<size_t> &terms = division.terms[request.groups];
        unsigned rest = request.groups & present;
        for (size_t i = 0; i < division.parts.size(); i++)
            if (const unsigned groups = division.parts[i].groups & present;
                groups != 0 && (groups & ~rest) == 0) {
                rest &= ~groups;
                division.parts[i].energy = true;
                terms.push_back(i);
            }
        if (rest != 0) {
            terms.push_back(division.parts.size());
            division.parts.push_back({rest, false, true});
        }
    }
    return division;
}

} // namespace

void GroupResults::forget() {
    for (auto &[groups, stale] : results) {
        stale.hasForces = false;
        stale.energy.reset();
    }
    openSequel = nullptr;
    nextScalar = FIRST_SCALAR_OF_PARTS;
}

bool GroupResults::has(const GroupRequest &request) {
    const Result &result = results[request.groups];
    return (result.hasForces || !request.forces) && (result.energy || !request.energy);
}

// A sum is rounded in another way than one evaluation is, which DeterministicForces would not allow.
bool GroupResults::mayPostpone(size_t count) const {
    const Fusion fusion = integration.device.fusion();
    return nextScalar + count <= SCALAR_COUNT && !wantsDerivatives && fusion.fuses_energy &&
           fusion.fuses_forces;
}

double GroupResults::evaluate(const GroupRequest &request) {
    StepDevice &device = integration.device;
    Result &result = results[request.groups];
    if (request.forces && !result.forces)
        result.forces.emplace(device, device.context.getSystem().getNumParticles());
    integration.evaluations.expectUpdate(!request.energy);
    const double energy =
        device.context.calcForcesAndEnergy(request.forces, request.energy, int(request.groups));
    result.hasForces = result.hasForces || request.forces;
    return energy;
}

GroupResults::Energy GroupResults::evaluatePostponed(const GroupRequest &request) {
    const Evaluations::Postponement postponement(integration.evaluations, nextScalar);
    const double onHost = evaluate(request);
    if (leavesEnergies) // a blow-up leaves its mark in the forces, and the host would not learn of it
        integration.device.openmmForcesWillChange();
    return {onHost, {nextScalar++}};
}

void GroupResults::receive(std::vector<Energy> &energies) {
    integration.evaluations.sendScalars();
    for (Energy &energy : energies)
        for (const int scalar : std::exchange(energy.scalars, {}))
            energy.onHost += integration.evaluations.receiveEnergy(scalar);
    nextScalar = FIRST_SCALAR_OF_PARTS;
}

void GroupResults::evaluateInParts(const Requests &expected) {
    const Division division = divide(expected, integration.device.presentGroups());
    std::vector<Energy> energies(division.parts.size());
    // The last to be used is mostly the largest, and the host launches the others while that one runs.
    for (size_t i = energies.size(); i-- > 0;) {
        const GroupRequest &part = division.parts[i];
        if (!part.energy)
            continue;
        energies[i] = evaluatePostponed(part);
        if (part.forces)
            saveForces(&results[part.groups].forces->buffer);
    }
    if (!leavesEnergies)
        receive(energies);
    for (const auto &[groups, terms] : division.terms) {
        Energy &sum = results[groups].energy.emplace();
        for (const size_t term : terms) {
            sum.onHost += energies[term].onHost;
            sum.scalars.insert(sum.scalars.end(), energies[term].scalars.begin(),
                               energies[term].scalars.end());
        }
    }
}

bool GroupResults::supply(size_t place, const GroupRequest &request, bool both) {
    if (openSequel == nullptr && request.energy && !has(request)) {
        openSequel = &sequels[place];
        Requests expected = std::exchange(*openSequel, {});
        for (GroupRequest &each : expected)
            each.forces = each.forces && !results[each.groups].hasForces;
        if (expected.size() > 1 && mayPostpone(2 * expected.size()))
            evaluateInParts(expected);
    }
    if (openSequel != nullptr)
        note(*openSequel, request);
    if (has(request))
        return false;
    Result &result = results[request.groups];
    const GroupRequest wanted = {request.groups, request.forces || both,
                                 (request.energy || both) && !result.energy};
    if (!wanted.energy)
        evaluate(wanted);
    else
        result.energy =
            leavesEnergies && mayPostpone(1) ? evaluatePostponed(wanted) : Energy{evaluate(wanted), {}};
    if (wanted.energy && wantsDerivatives)
        integration.device.context.getEnergyParameterDerivatives(result.derivatives);
    if (wanted.forces && !request.forces)
        saveForces(&result.forces->buffer);
    return request.forces;
}

} // namespace fastnb
