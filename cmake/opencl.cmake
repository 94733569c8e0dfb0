# Sets FASTNB_HAVE_OPENCL and defines OpenCL::OpenCL.

# The vendor-neutral headers and ICD loader in NVIDIA's wheel, else the system's.
list(TRANSFORM NVIDIA_WHEEL_FOLDERS APPEND /cuda_opencl OUTPUT_VARIABLE opencl_roots)
find_path(OpenCL_INCLUDE_DIR CL/cl.h HINTS ${opencl_roots} PATH_SUFFIXES include)
find_library(OpenCL_LIBRARY NAMES OpenCL libOpenCL.so.1 NAMES_PER_DIR HINTS ${opencl_roots} PATH_SUFFIXES lib)
find_package(OpenCL QUIET)
set(FASTNB_HAVE_OPENCL ${OpenCL_FOUND})
if(FASTNB_HAVE_OPENCL)
    message(STATUS "OpenCL headers: ${OpenCL_INCLUDE_DIR}")
else()
    message(STATUS "No OpenCL headers or ICD loader: building without the OpenCL platform")
endif()
