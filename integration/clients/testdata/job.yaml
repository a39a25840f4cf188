fit: {data: log.csv, inputs: 1, outputs: [2, 3], na: 1, nb: 2, nk: 1, kernel: linear + rbf, approximation: vfe, inducing: 10, out: a model.gpx}
simulate: {data: plan.csv, start-from: log.csv, samples: 40, seed: 3, limit: level>0, out: want.csv}
