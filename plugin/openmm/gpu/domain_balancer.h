// Keeps the atoms of a Context with several devices divided among them, and the shares balanced by timing.
#pragma once

#include "openmm/gpu/gpu_device.h"

#include <string>

namespace fastnb {

class DomainBalancer {
public:
    // Without `mayTime` the shares stay equal.
    DomainBalancer(const GpuDevices &devices, bool mayTime);

    // Before each evaluation of direct space. `box` is null without periodic boundaries.
    void prepare(const Box *box);
    void atomsWereReordered() { isAssigned = false; }
    // Until the next evaluation, for work on the first device alone.
    void giveAllToFirst();
    // The user's timing takes the place of ours while it is on.
    void setUserTiming(bool on);

    std::string describe() const;

private:
    void balance();

    const GpuDevices &devices;
    const bool mayTime;
    Domains domains = {};
    std::vector<int> assignment;
    bool isAssigned = false, isSent = false, isTiming = false, userIsTiming = false;
    int rounds = 0, evaluationsToWait;
};

} // namespace fastnb
