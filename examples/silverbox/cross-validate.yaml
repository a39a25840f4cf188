# Table 2 of the TCMC paper: 10-fold cross-validation of three kernels on the Silverbox training rows.
# ../README.md says how to get the data.
compare:
  data: paper_train.csv
  inputs: u
  outputs: y
  na: 5
  nb: 5
  nk: 1
  inducing: 300
  kernel: [linear + matern52, linear + matern32, linear + matern12]
  folds: 10
  simulator: cin
  report: kernels.html
