#include "openmm/bridge/differences.h"

#include <algorithm>
#include <cstring>

namespace fastnb {
namespace {

constexpr int WORTH_THREADS = 50000, BLOCK = 256; // entries

template <class Entry> bool differ(const Entry *a, const Entry *b, int first, int count) {
    return std::memcmp(static_cast<const void *>(a + first), static_cast<const void *>(b + first),
                       count * sizeof(Entry)) != 0;
}

Range shareOf(Range range, size_t part, size_t parts) {
    const size_t count = std::max(range.end - range.begin, 0);
    return {range.begin + int(count * part / parts), range.begin + int(count * (part + 1) / parts)};
}

template <class Entry> std::vector<int> compare(const Entry *present, const Entry *entries, Range range) {
    std::vector<int> found;
    for (int first = range.begin; first < range.end; first += BLOCK) {
        const int count = std::min(BLOCK, range.end - first);
        if (!differ(present, entries, first, count))
            continue;
        for (int index = first; index < first + count; index++)
            if (differ(present, entries, index, 1))
                found.push_back(index);
    }
    return found;
}

} // namespace

Differences findDifferences(const ModelSpec &next, const ModelSpec &current, Range suspects,
                            OpenMM::ThreadPool *pool) {
    const bool isThreaded = pool != nullptr && pool->getNumThreads() > 1 &&
                            std::max(current.exception_count, suspects.end - suspects.begin) > WORTH_THREADS;
    std::vector<Differences> parts(isThreaded ? pool->getNumThreads() : 1);
    const auto search = [&](size_t part) {
        parts[part] = {compare(next.particles, current.particles, shareOf(suspects, part, parts.size())),
                       compare(next.exceptions, current.exceptions,
                               shareOf({0, current.exception_count}, part, parts.size()))};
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
