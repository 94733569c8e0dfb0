#include "openmm/gpu/domain_balancer.h"

#include <cmath>

namespace fastnb {
namespace {

// Timed evaluations are slow, so after the first rounds have found the balance they are rare.
constexpr int TIMED_EVALUATIONS = 10, FIRST_ROUNDS = 6, FIRST_WAIT = 10, LATER_WAIT = 2000;

} // namespace

DomainBalancer::DomainBalancer(const GpuDevices &devices, bool mayTime)
    : devices(devices), mayTime(mayTime), assignment(devices[0]->compute().getNumAtoms()),
      evaluationsToWait(FIRST_WAIT) {
    check(domains_initialize(&domains, int(devices.size())));
}

void DomainBalancer::balance() {
    if (!mayTime || userIsTiming || --evaluationsToWait > 0)
        return;
    isTiming = !isTiming;
    evaluationsToWait = TIMED_EVALUATIONS;
    for (const auto &device : devices)
        device->call(runtime_time_stages, device->runtime(), isTiming);
    if (isTiming)
        return;
    std::vector<EngineReport> reports;
    for (const auto &device : devices)
        reports.push_back(device->report());
    domains_balance(&domains, reports.data());
    isAssigned = false;
    evaluationsToWait = ++rounds < FIRST_ROUNDS ? FIRST_WAIT : LATER_WAIT;
}

void DomainBalancer::prepare(const Box *box) {
    balance();
    if (!isAssigned) {
        isSent = false;
        domains_assign(&domains, devices[0]->downloadPositions().get(), int(assignment.size()), box,
                       assignment.data());
        isAssigned = true;
    }
    for (size_t i = 0; i < devices.size() && !isSent; i++)
        devices[i]->call(runtime_set_domains, devices[i]->runtime(), assignment.data());
    isSent = true;
}

void DomainBalancer::giveAllToFirst() {
    isSent = false;
    devices[0]->call(runtime_set_domains, devices[0]->runtime(), std::vector<int>(assignment.size()).data());
}

void DomainBalancer::setUserTiming(bool on) {
    userIsTiming = on;
    isTiming = false;
}

std::string DomainBalancer::describe() const {
    std::string text = "the " + std::to_string(domains.count) + " devices take";
    for (int i = 0; i < domains.count; i++)
        text += (i > 0 ? ", " : " ") + std::to_string(std::lround(100 * domains.shares[i])) + "%";
    return text + " of the atoms, and the first has reciprocal space";
}

} // namespace fastnb
