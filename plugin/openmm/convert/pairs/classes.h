// Particles that interact alike, and the coefficients of each pair of such classes.
#pragma once

#include "openmm/convert/symbolic/form.h"

#include <functional>
#include <map>
#include <vector>

namespace fastnb {

// Up to this many classes, every pair is looked at and a table can hold them.
constexpr int MAX_TABULATED_CLASSES = 1024;

struct ClassPairs {
    std::vector<int> classOf; // one a particle
    int classCount = 0;
    std::function<Terms(int, int)> between; // symmetric
};

// Numbers distinct keys in the order of their first appearance.
template <class Key> class Numbering {
public:
    int operator()(const Key &key) {
        const auto [entry, isNew] = numbers.try_emplace(key, count());
        if (isNew)
            keys.push_back(key);
        return entry->second;
    }
    int count() const { return static_cast<int>(keys.size()); }

    std::vector<Key> keys;

private:
    std::map<Key, int> numbers;
};

// Tests each unordered pair of classes. With too many, it tests each class with itself and a few others.
bool allClassPairs(int classCount, const std::function<bool(int, int)> &holds);
size_t testedPairCount(int classCount);

} // namespace fastnb
