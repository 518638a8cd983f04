# The linters. .ci/run installs them into .env/lint.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools >=22,<23
  - clangxx >=22,<23
  - ruff >=0.14
  - mypy >=1.15
  - shellcheck
