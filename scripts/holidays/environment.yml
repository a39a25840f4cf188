# What `make holidays` needs.
channels: [conda-forge]
dependencies:
  - python=3.12
  - holidays=0.93
