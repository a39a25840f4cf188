# Section 5.1 of the TCMC paper: sequential sampling of a static function. The simulators are measured
# against the closed form.
fit:
  data: train.csv
  inputs: x
  outputs: y
  na: 0
  kernel: matern52
  approximation: vfe
  inducing: 30
  jitter: 1e-6
  uncalibrated: true
  out: static.gpx

compare:
  data: test.csv
  rows: ":200"
  simulator: [tcmc, pathwise, pimc, cimc, fcn]
  report: static.html
