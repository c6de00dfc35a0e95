# Conda supplies Python. The versions of everything else are in requirements.txt.
name: flowerlib
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - -r requirements.txt
      - -e .
