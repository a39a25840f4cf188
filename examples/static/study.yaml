# Section 5.1 of the TCMC paper in full.
# Distances between simulators for the three Matérn kernels, averaged over ten seeds. Then the points
# that tcmc retains over a longer horizon.
fit:
  - {data: train.csv, inputs: x, outputs: y, na: 0, inducing: 30, kernel: matern52, approximation: vfe, jitter: 1e-6, uncalibrated: true, out: matern52.gpx}
  - {data: train.csv, inputs: x, outputs: y, na: 0, inducing: 30, kernel: matern32, approximation: vfe, jitter: 1e-6, uncalibrated: true, out: matern32.gpx}
  - {data: train.csv, inputs: x, outputs: y, na: 0, inducing: 30, kernel: matern12, approximation: vfe, jitter: 1e-6, uncalibrated: true, out: matern12.gpx}

compare:
  - {model: matern52.gpx, data: test.csv, rows: ":100", samples: 200, reference: fcmc, repeats: 10, report: matern52.html, simulator: &all [tcmc, pathwise, pimc, cimc, moments]}
  - {model: matern32.gpx, data: test.csv, rows: ":100", samples: 200, reference: fcmc, repeats: 10, report: matern32.html, simulator: *all}
  - {model: matern12.gpx, data: test.csv, rows: ":100", samples: 200, reference: fcmc, repeats: 10, report: matern12.html, simulator: *all}
  - {model: matern52.gpx, data: test.csv, samples: 4, reference: pimc, plot: matern52-retained.png, simulator: tcmc}
  - {model: matern32.gpx, data: test.csv, samples: 4, reference: pimc, plot: matern32-retained.png, simulator: tcmc}
  - {model: matern12.gpx, data: test.csv, samples: 4, reference: pimc, plot: matern12-retained.png, simulator: tcmc}
