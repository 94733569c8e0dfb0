#include "openmm/step/group_results.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace fastnb {
namespace {

constexpr double SAVER_VALUES[] = {0}; // a tolerance for constraints, of which it has none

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

// Which part another one's evaluation can compute, and that one. Past the last if there is no such pair.
std::pair<size_t, size_t> choosePartApart(const std::vector<GroupRequest> &parts,
                                          const Evaluations &evaluations) {
    const auto isWhole = [&](size_t i) { return parts[i].forces && parts[i].energy; };
    for (size_t apart = 0; apart < parts.size(); apart++)
        for (size_t carrier = parts.size(); carrier-- > 0;)
            if (carrier != apart && isWhole(apart) && isWhole(carrier) &&
                evaluations.mayKeepApart(parts[apart].groups))
                return {apart, carrier};
    return {parts.size(), parts.size()};
}

} // namespace

void GroupResults::forget() {
    for (auto &[groups, stale] : results) {
        stale.hasForces = false;
        stale.totals.reset();
    }
    openSequel = nullptr;
    nextScalar = FIRST_SCALAR_OF_PARTS;
}

bool GroupResults::has(const GroupRequest &request) {
    const Result &result = results[request.groups];
    return (result.hasForces || !request.forces) && (result.totals || !request.energy);
}

// A sum is rounded in another way than one evaluation is, which DeterministicForces would not allow.
bool GroupResults::mayPostpone(size_t count) const {
    return nextScalar + count * (1 + derivativeNames.size()) <= SCALAR_COUNT &&
           integration.device.fusion().fuses_forces;
}

const DeviceBuffer *GroupResults::bufferOf(unsigned groups) {
    std::optional<DeviceVectors> &forces = results[groups].forces;
    if (!forces)
        forces.emplace(integration.device, integration.device.context.getSystem().getNumParticles());
    return &forces->buffer;
}

void GroupResults::saveForces(unsigned groups) {
    saver.run(SAVER_VALUES, Forces::Latest, {bufferOf(groups)});
}

double GroupResults::evaluate(const GroupRequest &request) {
    if (request.forces)
        bufferOf(request.groups);
    integration.evaluations.expectUpdate(!request.energy);
    const double energy =
        integration.device.context.calcForcesAndEnergy(request.forces, request.energy, int(request.groups));
    results[request.groups].hasForces |= request.forces;
    return energy;
}

GroupResults::Totals GroupResults::evaluateNow(const GroupRequest &request) {
    Totals totals = {{evaluate(request), {}}};
    std::map<std::string, double> derivatives;
    if (!derivativeNames.empty())
        integration.device.context.getEnergyParameterDerivatives(derivatives);
    for (const std::string &name : derivativeNames)
        totals.push_back({derivatives[name], {}});
    return totals;
}

GroupResults::Totals GroupResults::evaluatePostponed(const GroupRequest &request, bool savesForces,
                                                     unsigned groupsApart) {
    StepDevice &device = integration.device;
    Evaluations::Postponement postponement(integration.evaluations, nextScalar);
    if (savesForces)
        postponement.update = saver.request(SAVER_VALUES, Forces::Latest, {bufferOf(request.groups)});
    postponement.groupsApart = groupsApart;
    postponement.forcesApart = groupsApart != 0 ? bufferOf(groupsApart) : nullptr;
    const double onHost = evaluate(request);
    Totals totals = {{onHost, {nextScalar++}}};
    const std::vector<std::string> &columns = device.compute().getEnergyParamDerivNames();
    for (const std::string &name : derivativeNames) {
        Sum &sum = totals.emplace_back();
        if (const auto column = std::find(columns.begin(), columns.end(), name); column != columns.end()) {
            device.call(stepper_sum_derivative, device.stepper(), int(column - columns.begin()), nextScalar);
            sum = {device.compute().getEnergyParamDerivWorkspace()[name], {nextScalar++}};
        }
    }
    if (postponement.update)
        saveForces(request.groups);
    // A blow-up leaves its mark in the forces, and the host would not learn of it.
    if (leavesEnergies && !request.forces)
        device.openmmForcesWillChange();
    return totals;
}

void GroupResults::receive(std::vector<Totals> &parts) {
    integration.evaluations.sendScalars();
    for (Totals &totals : parts)
        for (Sum &sum : totals)
            for (const int scalar : std::exchange(sum.scalars, {}))
                sum.onHost += integration.evaluations.receiveEnergy(scalar);
    nextScalar = FIRST_SCALAR_OF_PARTS;
}

void GroupResults::evaluateInParts(const Requests &expected) {
    const Division division = divide(expected, integration.device.presentGroups({}));
    const auto [apart, carrier] = choosePartApart(division.parts, integration.evaluations);
    std::vector<Totals> parts(division.parts.size());
    // The last to be used is mostly the largest, and the host launches the others while that one runs.
    for (size_t i = parts.size(); i-- > 0;)
        if (const GroupRequest &part = division.parts[i]; part.energy && i != apart)
            parts[i] = evaluatePostponed(part, part.forces, i == carrier ? division.parts[apart].groups : 0);
    if (apart < parts.size()) {
        results[division.parts[apart].groups].hasForces = true;
        parts[apart] = {{0, {SCALAR_OF_GROUPS_APART}}};
    }
    if (!leavesEnergies)
        receive(parts);
    for (const auto &[groups, terms] : division.terms) {
        Totals &totals = results[groups].totals.emplace(1 + derivativeNames.size());
        for (const size_t term : terms)
            for (size_t i = 0; i < parts[term].size(); i++) {
                const Sum &part = parts[term][i];
                totals[i].onHost += part.onHost;
                totals[i].scalars.insert(totals[i].scalars.end(), part.scalars.begin(), part.scalars.end());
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
                                 (request.energy || both) && !result.totals};
    const bool savesForces = wanted.forces && !request.forces;
    if (wanted.energy && leavesEnergies && mayPostpone(1)) {
        result.totals = evaluatePostponed(wanted, savesForces);
        return request.forces;
    }
    if (wanted.energy)
        result.totals = evaluateNow(wanted);
    else
        evaluate(wanted);
    if (savesForces)
        saveForces(request.groups);
    return request.forces;
}

} // namespace fastnb
