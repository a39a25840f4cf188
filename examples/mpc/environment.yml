# What mpc.py and `make test-export` need.
channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy
  - casadi>=3.7
  - fmpy-base
