# Table 3 of the TCMC paper, as in examples/README.md: Silverbox with added noise, in mV. All rows share one fit.
methods:
  closed form:
    predict: {}
  cin:
    simulate: {simulator: cin}
  tcmc:
    simulate: {simulator: tcmc, samples: 20, propagate: latent}
  pimc:
    simulate: {simulator: pimc, samples: 100, propagate: latent}

data:
  one step ahead:
    fit: &paper
      data: $GPX_DATA/silverbox/paper_train.csv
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
    predict: &test {data: $GPX_DATA/silverbox/paper_test.csv, init: 5}
    scale: 1000
    quoted: {paper: {error: 0.003156}}
  free run:
    fit: *paper
    simulate: *test
    scale: 1000
    quoted: {paper's tcmc: {error: 0.002999}, paper's pimc: {error: 0.003042}}
