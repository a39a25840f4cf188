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
  out: silverbox.gpx

predict:
  data: paper_test.csv

simulate:
  - {data: paper_test.csv, samples: 20, propagate: latent, raw: true, simulator: cimc}
  - {data: paper_test.csv, samples: 20, propagate: latent, raw: true, simulator: pimc}
  - {data: paper_test.csv, samples: 20, propagate: latent, raw: true, simulator: pathwise}
  - {data: paper_test.csv, samples: 20, propagate: latent, raw: true, simulator: tcmc, out: result.csv, report: silverbox.html}
