# The build step of embed.cmake: writes FILES to OUTPUT as the array or the KernelFile SYMBOL.

set(text "")
foreach(file IN LISTS FILES)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${ROOT} OUTPUT_VARIABLE name)
    file(READ ${file} contents)
    string(APPEND text "\n#line 1 \"${name}\"\n${contents}")
endforeach()

set(include_line "#include \"([^\"]+)\"")
string(REGEX MATCHALL "${include_line}" includes "${text}")
string(REGEX REPLACE "${include_line}|#pragma once" "" text "${text}")

# Characters, since ISO C promises string literals of 4095 bytes only.
string(HEX "${text}" digits)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters ${digits})
string(REPLACE "'\\x0a'," "'\\n',\n" characters ${characters})
if(NOT IS_KERNEL_FILE)
    file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {\n${characters}0};\n")
    return()
endif()

set(declarations "")
set(addresses "")
foreach(line IN LISTS includes)
    string(REGEX REPLACE "${include_line}" "\\1" included "${line}")
    string(MAKE_C_IDENTIFIER ${included} included)
    string(APPEND declarations "extern const KernelFile ${included};\n")
    string(APPEND addresses "&${included}, ")
endforeach()
file(WRITE ${OUTPUT} "#include \"kernel/kernel_file.h\"
${declarations}static const char TEXT[] = {\n${characters}0};
static const KernelFile *const INCLUDES[] = {${addresses}0};
const KernelFile ${SYMBOL} = {\"\\\"${name}\\\"\", TEXT, INCLUDES};
")
