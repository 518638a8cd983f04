# What tools/package/build needs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build >=0.60
