# Periods of stars, and gaps in light curves and physiological signals.
data:
  rrlyrae:
    period: {data: $GPX_DATA/signals/rrlyrae.csv, time: time, column: value, error: error, id: id, between: "0.2:1.2"}
    catalogue: $GPX_DATA/signals/rrlyrae_periods.csv
    tolerance: 0.001
  rrlyrae_sparse:
    period:
      data: $GPX_DATA/signals/rrlyrae_sparse.csv
      time: time
      column: value
      error: error
      id: id
      between: "0.2:1.2"
    catalogue: $GPX_DATA/signals/rrlyrae_sparse_periods.csv
    tolerance: 0.001
  rotation:
    period: {data: $GPX_DATA/signals/rotation.csv, time: time, column: value, error: error, id: id, between: "1.5:30"}
    catalogue: $GPX_DATA/signals/rotation_periods.csv
    tolerance: 0.1
  rrlyrae_fill:
    smooth:
      data: $GPX_DATA/signals/rrlyrae_fill.csv
      time: time
      column: value
      error: error
      id: id
      between: "0.2:1.2"
    truth: truth
  spotted_star:
    smooth: {data: $GPX_DATA/signals/spotted_star.csv, time: time, column: value, error: error, between: "1.5:30"}
    truth: truth
  ecg:
    smooth: {data: $GPX_DATA/signals/ecg.csv, time: time, column: value}
    truth: truth
  ecg_noisy:
    smooth: {data: $GPX_DATA/signals/ecg_noisy.csv, time: time, column: value}
    truth: truth
  ppg:
    smooth: {data: $GPX_DATA/signals/ppg.csv, time: time, column: value}
    truth: truth
  respiration:
    smooth: {data: $GPX_DATA/signals/respiration.csv, time: time, column: value}
    truth: truth
