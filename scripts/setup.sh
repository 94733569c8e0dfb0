# shellcheck shell=bash
# Sourced by the other scripts. Moves to the checkout, installs what is missing for a build, and sets $python
# (which has OpenMM) and $build (the build folder). Python packages go into the checkout only.
# FASTNB_OPENMM=8.4 asks for that version of PyPI's OpenMM, in folders of its own.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/phase.sh
# Python compiles each module at its first import, and keeps the result.
unset PYTHONDONTWRITEBYTECODE
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
mapfile -t openmm_versions < release/openmm-versions.txt
openmm_version=${FASTNB_OPENMM:-${openmm_versions[-1]}}

# Other distributions are expected to have the same things already.
install_debian_packages() {
    command -v apt-get > /dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

install_python_packages() {
    # Compiling every module takes longer than the rest, and few of them are ever imported.
    "$python" -m pip install --quiet --disable-pip-version-check --no-compile "$@"
}

# The newest CUDA that NVIDIA's driver supports, like 13.0; nothing without a driver.
driver_cuda_version() {
    { nvidia-smi 2> /dev/null || true; } | sed -n 's/.*CUDA[A-Z ]* Version: *\([0-9]*\.[0-9]*\).*/\1/p'
}

# CUDA 13 has dropped those, such as the V100 and the P100, whatever the driver supports.
has_gpu_before_turing() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -qE '^([1-6]\.|7\.[0-2])'
}

set_up_system() {
    local packages=(g++ cmake ninja-build ocl-icd-opencl-dev)
    python3 -c 'import ensurepip' 2> /dev/null || packages+=(python3-venv)
    # With no GPU driver, OpenCL runs on the CPU.
    if [[ -z $cuda_version ]] && ! compgen -G '/etc/OpenCL/vendors/*.icd' > /dev/null; then
        packages+=(pocl-opencl-icd)
    fi
    install_debian_packages "${packages[@]}"
}

conda_has_openmm() {
    [[ -n ${CONDA_PREFIX:-} && -z ${FASTNB_OPENMM:-} ]] &&
        "$CONDA_PREFIX/bin/python" -c 'import openmm; print(*openmm.__version__.split(".")[:2], sep=".")' \
            2> /dev/null | grep -qxFf release/openmm-versions.txt
}

set_up_python() {
    if conda_has_openmm; then
        build=build-conda-$(basename "$CONDA_PREFIX")
        python=$PWD/$build/venv/bin/python
        [[ -x ${python%/*}/pip ]] || "$CONDA_PREFIX/bin/python" -m venv --system-site-packages "$build/venv"
        return
    fi
    local venv=.venv
    build=build
    if [[ -n ${FASTNB_OPENMM:-} ]]; then
        build=build-openmm-$FASTNB_OPENMM
        venv=$build/venv
    fi
    python=$PWD/$venv/bin/python
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    # OpenMM compiles its kernels to PTX, which a driver older than NVRTC refuses.
    local major=${cuda_version%.*} next_minor=$((${cuda_version#*.} + 1))
    if ((major >= 13)) && has_gpu_before_turing; then
        install_python_packages "openmm[cuda12]==$openmm_version.*"
    elif ((major >= 13)); then
        install_python_packages "openmm[cuda13]==$openmm_version.*" "nvidia-cuda-nvrtc<$major.$next_minor"
    elif ((major == 12)); then
        install_python_packages "openmm[cuda12]==$openmm_version.*" "nvidia-cuda-nvrtc-cu12<$major.$next_minor"
    else
        install_python_packages "openmm==$openmm_version.*"
    fi
}

# Makes the CUDA code buildable on a machine that has no NVIDIA GPU, or no toolkit. Takes only what is missing.
set_up_cuda_build() {
    local version plugins
    read -r version plugins < <("$python" -c \
        'import openmm.version as v; print(v.short_version, v.openmm_library_path + "/plugins")')
    [[ -e $plugins/libOpenMMCUDA.so ]] || conda_has_openmm ||
        install_python_packages --no-deps "openmm-cuda-13==$version.*"
    [[ -e /usr/local/cuda/include/nvrtc.h ]] || "$python" -c 'import nvidia' 2> /dev/null ||
        install_python_packages 'nvidia-cuda-runtime==13.*' 'nvidia-cuda-crt==13.*' 'nvidia-cuda-nvrtc==13.*'
}

# configure <folder> [<CMake argument>...]. FASTNB_CMAKE_ARGS adds more.
configure() {
    local more
    read -ra more <<< "${FASTNB_CMAKE_ARGS:-}"
    cmake -S . -DPython_EXECUTABLE="$python" -B "$@" "${more[@]}"
}

set_up() {
    set_up_system
    set_up_python
    install_python_packages tqdm
}

cuda_version=$(driver_cuda_version)
phase "OpenMM $openmm_version: setup for ${0##*/}" set_up
