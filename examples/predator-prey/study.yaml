# Section 5.2 of the TCMC paper in full.
# Distances between simulators for the three Matérn kernels, averaged over ten seeds. Then the points
# that tcmc retains over a longer horizon.
fit:
  - {data: train.csv, inputs: [x1, x2], outputs: [y1, y2], na: 4, nb: 4, nk: 1, inducing: 50, kernel: matern52, approximation: vfe, jitter: 1e-6, uncalibrated: true, out: matern52.gpx}
  - {data: train.csv, inputs: [x1, x2], outputs: [y1, y2], na: 4, nb: 4, nk: 1, inducing: 50, kernel: matern32, approximation: vfe, jitter: 1e-6, uncalibrated: true, out: matern32.gpx}
  - {data: train.csv, inputs: [x1, x2], outputs: [y1, y2], na: 4, nb: 4, nk: 1, inducing: 50, kernel: matern12, approximation: vfe, jitter: 1e-6, uncalibrated: true, out: matern12.gpx}

compare:
  - {model: matern52.gpx, data: test.csv, rows: ":104", samples: 200, propagate: latent, reference: fcmc, repeats: 10, report: matern52.html, simulator: &all [tcmc, pathwise, pimc, cimc, moments]}
  - {model: matern32.gpx, data: test.csv, rows: ":104", samples: 200, propagate: latent, reference: fcmc, repeats: 10, report: matern32.html, simulator: *all}
  - {model: matern12.gpx, data: test.csv, rows: ":104", samples: 200, propagate: latent, reference: fcmc, repeats: 10, report: matern12.html, simulator: *all}
  - {model: matern52.gpx, data: test.csv, propagate: latent, samples: 4, reference: pimc, plot: matern52-retained.png, simulator: tcmc}
  - {model: matern32.gpx, data: test.csv, propagate: latent, samples: 4, reference: pimc, plot: matern32-retained.png, simulator: tcmc}
  - {model: matern12.gpx, data: test.csv, propagate: latent, samples: 4, reference: pimc, plot: matern12-retained.png, simulator: tcmc}
