# Section 5.2 of the TCMC paper: free runs of two populations under seasonal forcing. The simulators
# are measured against fcmc.
fit:
  data: train.csv
  inputs: [x1, x2]
  outputs: [y1, y2]
  na: 4
  nb: 4
  nk: 1
  kernel: matern52
  approximation: vfe
  inducing: 50
  jitter: 1e-6
  uncalibrated: true
  out: predator-prey.gpx

compare:
  data: test.csv
  rows: ":104"
  propagate: latent
  simulator: [tcmc, pathwise, pimc, cimc]
  report: predator-prey.html
