# Two outside simulators beside the shipped ones, on the TCMC paper's predator–prey system. In this folder:
#
#   go build -C gpx-simulator-evict -o ../bin/ && go build -C gpx-simulator-budget -o ../bin/
#   gpx benchmark simulators.yaml --plugin-dir bin --report simulators.html
seeds: 5
reference: tcmc

data:
  predator-prey:
    fit:
      data: ../predator-prey/train.csv
      inputs: [x1, x2]
      outputs: [y1, y2]
      na: 4
      nb: 4
      nk: 1
      kernel: matern52
      approximation: vfe
      inducing: 50
      uncalibrated: true
    simulate: {data: ../predator-prey/test.csv, rows: ":204", init: 4, samples: 100, propagate: latent}

methods:
  evict: {simulate: {simulator: evict(points=20)}}
  budget: {simulate: {simulator: budget(points=20)}}
  tcmc: {simulate: {simulator: tcmc}}
  pathwise: {simulate: {simulator: pathwise}}
  pimc: {simulate: {simulator: pimc}}
  cimc: {simulate: {simulator: cimc}}
