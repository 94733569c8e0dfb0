# Sets FASTNB_HAVE_CUDA and defines CUDA::driver and CUDA::nvrtc, from a toolkit or from NVIDIA's wheels.
#
# Only executables link the libraries. A plugin leaves their symbols to the copies that OpenMM's CUDA platform
# loads, so that one binary serves CUDA 12 and 13.

set(cuda_roots ${CUDAToolkit_ROOT})
foreach(folder IN LISTS NVIDIA_WHEEL_FOLDERS)
    list(APPEND cuda_roots ${folder}/cu13 ${folder}/cuda_runtime ${folder}/cuda_nvrtc ${folder}/cuda_nvcc)
endforeach()
if(DEFINED ENV{CONDA_PREFIX})
    list(APPEND cuda_roots $ENV{CONDA_PREFIX}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
endif()
list(APPEND cuda_roots $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda)

# conda's builds confine searches to the folders of the package's own dependencies, and these are not among them.
set(anywhere CMAKE_FIND_ROOT_PATH_BOTH)
find_path(CUDA_DRIVER_INCLUDE_DIR cuda.h HINTS ${cuda_roots} PATH_SUFFIXES include ${anywhere})
find_path(CUDA_NVRTC_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES include ${anywhere})
# OpenMM's CUDA headers need it, and the wheels keep it apart.
find_path(CUDA_CRT_INCLUDE_DIR crt/host_defines.h HINTS ${cuda_roots} PATH_SUFFIXES include ${anywhere})
find_library(CUDA_DRIVER_LIBRARY NAMES libcuda.so.1 cuda HINTS ${cuda_roots} PATH_SUFFIXES lib64/stubs lib/stubs)
find_library(CUDA_NVRTC_LIBRARY NAMES nvrtc libnvrtc.so.13 libnvrtc.so.12 NAMES_PER_DIR
    HINTS ${CUDA_NVRTC_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib ${anywhere})

if(NOT CUDA_DRIVER_INCLUDE_DIR OR NOT CUDA_CRT_INCLUDE_DIR OR NOT CUDA_NVRTC_INCLUDE_DIR OR NOT CUDA_NVRTC_LIBRARY)
    set(FASTNB_HAVE_CUDA FALSE)
    message(STATUS "No CUDA headers (cuda.h, crt/, nvrtc.h): building without the CUDA platform")
    return()
endif()
set(FASTNB_HAVE_CUDA TRUE)
message(STATUS "CUDA headers: ${CUDA_DRIVER_INCLUDE_DIR}")

set(is_executable $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
add_library(CUDA::nvrtc INTERFACE IMPORTED)
target_include_directories(CUDA::nvrtc INTERFACE ${CUDA_NVRTC_INCLUDE_DIR})
target_link_libraries(CUDA::nvrtc INTERFACE $<${is_executable}:${CUDA_NVRTC_LIBRARY}>)
# Its functions are looked up by name, so the linker sees no use of it.
target_link_options(CUDA::nvrtc INTERFACE $<${is_executable}:LINKER:--no-as-needed>)

add_library(CUDA::driver INTERFACE IMPORTED)
target_include_directories(CUDA::driver INTERFACE ${CUDA_DRIVER_INCLUDE_DIR} ${CUDA_CRT_INCLUDE_DIR})
if(CUDA_DRIVER_LIBRARY)
    target_link_libraries(CUDA::driver INTERFACE $<${is_executable}:${CUDA_DRIVER_LIBRARY}>)
endif()
