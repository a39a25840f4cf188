# The table "Beside statsforecast" in docs/accuracy.md. bench/README.md credits the series.
# gpx is told the periods only where a file has no dates. The quoted figures are the best on each score among
# the peers of ../peers_series.py, which scores the same series and windows.
reference: statsforecast
methods:
  automatic: {}

data:
  m3_monthly:
    group: Collections
    forecast:
      <<: &many {id: unique_id, time: ds, column: y}
      data: $GPX_DATA/series/m3_monthly.csv
      horizon: 18
      period: 12
    season: 12
    sample: 100
    quoted: {statsforecast: {error: 0.848, interval-score: 6.08}}
  m3_quarterly:
    group: Collections
    forecast:
      <<: *many
      data: $GPX_DATA/series/m3_quarterly.csv
      horizon: 8
    season: 4
    sample: 100
    quoted: {statsforecast: {error: 1.125, interval-score: 9.65}}
  tourism_monthly:
    group: Collections
    forecast:
      <<: *many
      data: $GPX_DATA/series/tourism_monthly.csv
      horizon: 24
    season: 12
    sample: 100
    quoted: {statsforecast: {error: 1.541, interval-score: 14.59}}
  nn5_daily:
    group: Collections
    forecast:
      <<: *many
      data: $GPX_DATA/series/nn5_daily.csv
      horizon: 56
    season: 7
    sample: 100
    quoted: {statsforecast: {error: 0.879, interval-score: 7.56}}
  m4_hourly:
    group: Collections
    forecast:
      <<: *many
      data: $GPX_DATA/series/m4_hourly.csv
      horizon: 48
      period: [24, 168]
    season: 24
    sample: 100
    quoted: {statsforecast: {error: 1.248, interval-score: 9.72}}
  taylor:
    group: Single series
    forecast:
      <<: &single {time: ds, column: y, backtest: 4}
      data: $GPX_DATA/series/single/taylor.csv
      horizon: 336
    season: 48
    quoted: {statsforecast: {error: 0.259, interval-score: 2.56}}
  bike:
    group: Single series
    forecast:
      <<: *single
      data: $GPX_DATA/series/single/bike.csv
      horizon: 28
      regressors: [holiday, workingday, weathersit, temp, hum, windspeed]
    season: 7
    quoted: {statsforecast: {error: 1.365, interval-score: 10.85}}
  gasoline:
    group: Single series
    forecast:
      <<: *single
      data: $GPX_DATA/series/single/gasoline.csv
      horizon: 52
    season: 52
    quoted: {statsforecast: {error: 0.934, interval-score: 5.66}}
  peyton_manning:
    group: Single series
    forecast:
      <<: *single
      data: $GPX_DATA/series/single/peyton_manning.csv
      horizon: 90
    season: 7
    quoted: {statsforecast: {error: 1.043, interval-score: 11.16}}
  air_passengers:
    group: Single series
    forecast:
      <<: *single
      data: $GPX_DATA/series/single/air_passengers.csv
      horizon: 12
    season: 12
    quoted: {statsforecast: {error: 0.976, interval-score: 4.71}}
  calls:
    group: Single series
    forecast:
      <<: *single
      data: $GPX_DATA/series/single/calls.csv
      horizon: 845
    season: 169
    quoted: {statsforecast: {error: 0.648, interval-score: 5.4}}
  sea_level:
    group: Single series
    forecast:
      <<: *single
      data: $GPX_DATA/series/single/sea_level.csv
      horizon: 168
    season: 25
    quoted: {statsforecast: {error: 1.578, interval-score: 9.6}}
