# The reference implementations that the tests compare with. tests/run installs them into .env/oracles.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - pytorch >=2.10,<3 cpu*
  - torchvision
  - transformers >=5,<6
  - pillow
  - h5py
  - scipy
  - safetensors
  - open-clip-torch
  - timm
  - tifffile
  - pip
  - pip:
      - OpenEXR>=3.3,<4
      - rawpy>=0.24
