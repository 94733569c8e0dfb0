// The device's reading of a list of arguments; see arguments.h.

#define PARAMETER_VALUE(type) type
#define PARAMETER_BYTES(type) type
#define PARAMETER_READ(type) GLOBAL const type *RESTRICT
#define PARAMETER_TABLE(type) TABLE(type)
#define PARAMETER_WRITE(type) GLOBAL type *RESTRICT
#define PARAMETER_SHARE(type) GLOBAL type *

#define MEMBER_VALUE(type) type
#define MEMBER_BYTES(type) type
#define MEMBER_READ(type) GLOBAL const type *
#define MEMBER_TABLE(type) GLOBAL const type *
#define MEMBER_WRITE(type) GLOBAL type *
#define MEMBER_SHARE(type) GLOBAL type *

#define AS_PARAMETER(kind, type, name, source) , PARAMETER_##kind(type) name
#define AS_MEMBER(kind, type, name, source) MEMBER_##kind(type) name;
#define AS_NAME(kind, type, name, source) name,
#define ALL_BUT_FIRST(first, ...) __VA_ARGS__
#define EXPANDED_BUT_FIRST(...) ALL_BUT_FIRST(__VA_ARGS__)

// A kernel's parameters; a struct's members for them; and the initializer of that struct.
#define PARAMETERS(list) EXPANDED_BUT_FIRST(0 list(AS_PARAMETER))
#define MEMBERS(list) list(AS_MEMBER)
#define NAMES(list) list(AS_NAME)
