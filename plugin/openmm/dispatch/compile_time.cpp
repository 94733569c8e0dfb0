#include "openmm/dispatch/compile_time.h"

#include <mutex>
#include <set>

namespace fastnb {
namespace {

struct Clocks {
    std::mutex mutex;
    std::set<double (*)()> all;
};

Clocks &clocks() {
    static Clocks instance;
    return instance;
}

} // namespace

void addCompileClock(double (*seconds)()) {
    const std::lock_guard lock(clocks().mutex);
    clocks().all.insert(seconds);
}

double compileSeconds() {
    const std::lock_guard lock(clocks().mutex);
    double total = 0;
    for (const auto seconds : clocks().all)
        total += seconds();
    return total;
}

} // namespace fastnb
