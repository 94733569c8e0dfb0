// One record of a report: named fields, so that new ones change no binary interface.
#pragma once

#include <map>
#include <string>

namespace fastnb {

struct Record {
    std::map<std::string, std::string, std::less<>> texts;
    std::map<std::string, double, std::less<>> numbers;
};

} // namespace fastnb
