// A node's properties, read strictly: OpenMM's parser reports almost nothing.
#pragma once

#include <openmm/OpenMMException.h>
#include <openmm/serialization/SerializationNode.h>

#include <algorithm>
#include <string>

namespace fastnb {

// OpenMM takes a file that was cut short for a complete one, so the lists' lengths are stored.
void checkCount(const OpenMM::SerializationNode &node, const char *name, size_t count);

// It also reads anything that is no number as zero.
void checkNumber(const OpenMM::SerializationNode &node, const std::string &key);
double readDouble(const OpenMM::SerializationNode &node, const char *key);
int readInt(const OpenMM::SerializationNode &node, const char *key);

// And it loses characters around XML's entities, so text that would need one is percent-encoded.
std::string escaped(const std::string &text);
std::string unescaped(const std::string &text);

template <class Enum, class Names>
Enum parseName(const char *what, const Names &names, const std::string &name) {
    const auto *const found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
        throw OpenMM::OpenMMException(std::string("unknown ") + what + " \"" + name + "\"");
    return Enum(found - names.begin());
}

} // namespace fastnb
