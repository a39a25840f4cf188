# Table 3 of the TCMC paper: prediction and simulation of the Silverbox test rows, in volts.
# ../README.md says how to get the data.
fit:
  data: paper_train.csv
  inputs: u
  outputs: y
  na: 5
  nb: 5
  nk: 1
  kernel: linear + matern52
  approximation: vfe
  inducing: 300
  jitter: 1e-6
  uncalibrated: true
  out: silverbox.gpx

predict:
  data: paper_test.csv

simulate:
  - data: paper_test.csv
    simulator: cin
  - data: paper_test.csv
    simulator: pimc
    samples: 100
    propagate: latent
  - data: paper_test.csv
    simulator: tcmc
    samples: 20
    propagate: latent
    out: result.csv
    report: silverbox.html
