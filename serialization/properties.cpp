#include "properties.h"

#include <string_view>

using OpenMM::SerializationNode;

namespace fastnb {
namespace {

constexpr std::string_view HEX_DIGITS = "0123456789ABCDEF", RESERVED = "%&<>'\"";

} // namespace

void checkCount(const SerializationNode &node, const char *name, size_t count) {
    const std::string stated = node.getStringProperty(name), found = std::to_string(count);
    if (found != stated)
        throw OpenMM::OpenMMException("it states " + stated + " " + name + " but holds " + found);
}

void checkNumber(const SerializationNode &node, const std::string &key) {
    const std::string &value = node.getStringProperty(key);
    const bool isNumber = value.find_first_not_of("0123456789+-.eE") == std::string::npos &&
                          value.find_first_of("0123456789") != std::string::npos;
    if (!isNumber && value != "NaN" && value != "Infinity" && value != "-Infinity")
        throw OpenMM::OpenMMException("'" + key + "' of a " + node.getName() + " is not a number: \"" +
                                      value + "\"");
}

double readDouble(const SerializationNode &node, const char *key) {
    checkNumber(node, key);
    return node.getDoubleProperty(key);
}

int readInt(const SerializationNode &node, const char *key) {
    const std::string &text = node.getStringProperty(key);
    const int value = node.getIntProperty(key);
    if (std::to_string(value) != text)
        throw OpenMM::OpenMMException(std::string("'") + key + "' of a " + node.getName() +
                                      " is not an integer: \"" + text + "\"");
    return value;
}

std::string escaped(const std::string &text) {
    std::string result;
    for (const char character : text) {
        const auto code = static_cast<unsigned char>(character);
        if (code < ' ' || RESERVED.find(character) != std::string_view::npos)
            result += {'%', HEX_DIGITS[code / 16], HEX_DIGITS[code % 16]};
        else
            result += character;
    }
    return result;
}

std::string unescaped(const std::string &text) {
    const auto digit = [&](size_t place) {
        const size_t value = place < text.size() ? HEX_DIGITS.find(text[place]) : std::string_view::npos;
        if (value == std::string_view::npos)
            throw OpenMM::OpenMMException("the name \"" + text + "\" has a % without two hexadecimal digits");
        return value;
    };
    std::string result;
    for (size_t i = 0; i < text.size(); i++)
        if (text[i] == '%') {
            result += char(16 * digit(i + 1) + digit(i + 2));
            i += 2;
        } else {
            result += text[i];
        }
    return result;
}

} // namespace fastnb
