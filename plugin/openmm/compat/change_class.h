// Gives an object a subclass in place, for a class that can't be moved. It relies on the Itanium C++ ABI, in
// which a polymorphic object begins with the pointer to its table of virtual functions.
#pragma once

#include <cstring>
#include <type_traits>

namespace fastnb {

template <class Base, class Subclass> void changeClass(Base &object, const Subclass &example) {
    static_assert(std::is_polymorphic_v<Base> && std::is_base_of_v<Base, Subclass>);
    static_assert(sizeof(Subclass) == sizeof(Base));
    std::memcpy(static_cast<void *>(&object), static_cast<const void *>(&example), sizeof(void *));
}

} // namespace fastnb
