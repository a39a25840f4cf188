# What `make lint`, `make proto` and `make test-python` need.
channels: [conda-forge]
dependencies:
  - python=3.12
  # The package's own
  - narwhals
  - numpy
  - grpcio
  - protobuf=6.33.5 # It brings protoc, whose version is in the generated code.
  - scipy
  - threadpoolctl
  # Building and checking
  - hatchling
  - python-build
  - pip
  - ruff=0.16
  - mypy=1.20
  - types-protobuf
  # Tests and examples
  - pytest
  - pandas
  - polars
  - control
  - statsmodels
  - nbclient
  - ipykernel
