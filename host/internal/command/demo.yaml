# A mass on a hardening spring. Paths are relative to this file.
fit:
  data: demo-train.csv
  inputs: force
  outputs: position
  na: 4
  nb: 4
  nk: 1
  kernel: linear + matern52
  approximation: vfe
  inducing: 100
  out: demo.gpx

simulate:
  data: demo-test.csv
  simulator: pathwise
  out: demo-result.csv
  plot: demo.png
  report: demo.html
