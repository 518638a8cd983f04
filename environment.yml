# What Bracket needs to build and run. tools/setup/setup.sh installs it into .env/build, and has
# the line that replaces LibTorch's for CUDA.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - icu >=73
  - libhwy >=1.1,<2
  - libraw >=0.21,<0.23
  - libtiff >=4.5,<5
  - openexr >=3.1,<4
  - libzip >=1.10,<2
  - libjpeg-turbo >=3,<4
  - exiv2 >=0.28,<0.29
  - gxx >=14,<16
  - cmake >=3.25
  - ninja
  - ccache
  - libtorch >=2.13,<2.15 cpu*
  - onednn >=3.7,<4 omp*
  - libopencv >=4.10,<6
  - hdf5 >=1.14,<3 nompi*
  - highfive >=3,<4
  - libboost-devel >=1.85,<2
  - tomlplusplus >=3.3,<4
  - nlohmann_json >=3.11,<4
  - libcurl >=8,<9
  - openssl >=3,<4
  - xxhash >=0.8,<0.9
  - catch2 >=3.5,<4
  - cpp-httplib >=0.18
  - pip
