// Data that belongs to objects but lives outside them.
#pragma once

#include <mutex>
#include <unordered_map>

namespace fastnb {

// Threads may use different objects at once. An entry stays where it is until it is erased.
template <class Entry> class SideTable {
public:
    const Entry &read(const void *object) {
        const std::lock_guard lock(mutex);
        const auto found = entries.find(object);
        return found == entries.end() ? defaults : found->second;
    }

    Entry &edit(const void *object) {
        const std::lock_guard lock(mutex);
        return entries[object];
    }

    void erase(const void *object) {
        const std::lock_guard lock(mutex);
        entries.erase(object);
    }

private:
    const Entry defaults = {};
    std::mutex mutex;
    std::unordered_map<const void *, Entry> entries;
};

} // namespace fastnb
