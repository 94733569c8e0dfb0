# Language standards, warnings and sanitizers for every target.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

foreach(language C CXX)
    set(CMAKE_${language}_STANDARD_REQUIRED ON)
    set(CMAKE_${language}_EXTENSIONS OFF)
    set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FASTNB_WERROR})

include_directories(${PROJECT_SOURCE_DIR}/plugin ${PROJECT_SOURCE_DIR}/plugin/engine)
# Strict C11 hides POSIX and M_PI.
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_XOPEN_SOURCE=700>)
add_compile_options(-Wall -Wextra -Wpedantic
    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>")

if(FASTNB_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    # Optimizing the instrumented C++ takes far longer than its tests run.
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
    add_link_options(-fsanitize=address,undefined)
endif()
