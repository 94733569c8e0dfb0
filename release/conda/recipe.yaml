# For rattler-build. scripts/release builds it once for each value of `openmm`.
package:
  name: openmm-fastnb
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  string: openmm${{ openmm | replace(".", "") }}_h${{ hash }}_0
  # It binds through ctypes, so one package serves every Python.
  python:
    version_independent: true
    entry_points:
      - fastnb = fastnb._cli.main:main
  script: >-
    $PYTHON -m pip install . --no-deps --no-build-isolation
    --config-settings cmake.define.CUDAToolkit_ROOT=$(echo $BUILD_PREFIX/targets/*-linux)
  dynamic_linking:
    # OpenMM has loaded its platforms by the time that ours are.
    missing_dso_allowlist: ["libOpenMM*", "libfastnb*"]

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
    # The oldest CUDA's headers, so that the package calls nothing that a CUDA 12 driver lacks.
    - cuda-version 12.*
    - cuda-cudart-dev
    - cuda-crt
    - cuda-nvrtc-dev
  host:
    - python >=3.10
    - pip
    - scikit-build-core >=0.11
    - openmm ${{ openmm }}.*
    - opencl-headers
    - ocl-icd
  run:
    - python >=3.10
    - openmm ${{ openmm }}.*
    - numpy
    - tqdm
  ignore_run_exports:
    from_package: [cuda-cudart-dev, cuda-nvrtc-dev, openmm, python]

tests:
  # A build leaves out a platform whose headers it does not find.
  - package_contents:
      files:
        - "**/libfastnb_cuda_plugin.so"
        - "**/libfastnb_opencl_plugin.so"
  - script:
      - python -W error::UserWarning tests/install/simulate.py
      - fastnb --version
    files:
      source: [tests/install/simulate.py]

about:
  summary: A fast nonbonded engine for OpenMM
  license: MIT
  license_file: LICENSE
