# The QPGP paper's series in docs/accuracy.md: the default model on the last fifth, one step and one cycle ahead.
data:
  CO2, lead 1:
    qpgp:
      fit: &co2 {data: $GPX_DATA/periodic/co2.csv, column: ppm, holdout: 0.2}
  CO2, lead 12:
    qpgp:
      fit:
        <<: *co2
        horizon: 12
  sunspots, lead 1:
    qpgp:
      fit: &sunspots {data: $GPX_DATA/periodic/sunspot_year.csv, column: 2, rows: "3:", holdout: 0.2}
  sunspots, lead 11:
    qpgp:
      fit:
        <<: *sunspots
        horizon: 11
  tide, lead 1:
    qpgp:
      fit: &tide {data: $GPX_DATA/periodic/tide.csv, column: value, holdout: 0.2}
  tide, lead 148:
    qpgp:
      fit:
        <<: *tide
        horizon: 148
