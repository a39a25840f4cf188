# A tank that drains by Torricelli's law, with that law as the mean function and without it.
# The test rows lie at about 1.5 times the highest logged level.
fit:
  - data: train.csv
    inputs: pump
    outputs: level
    mean:
      level: level@1 + gain*pump@1 - outflow*sqrt(max(level@1, 0)); gain=1, outflow=1
    out: physics.gpx
  - {data: train.csv, inputs: pump, outputs: level, out: default.gpx}

simulate:
  - {model: physics.gpx, data: test.csv, init: 30, report: physics.html}
  - {model: default.gpx, data: test.csv, init: 30, report: default.html}
