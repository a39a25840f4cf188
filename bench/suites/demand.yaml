# The table "Demand" in docs/accuracy.md. bench/README.md credits the series.
# The quoted figures are the best on each score among statsforecast's models and the past values' own quantiles.
reference: best peer
methods:
  automatic: {}
  pooled: {forecast: {pool: true}}

data:
  m3_yearly:
    forecast:
      <<: &many {id: unique_id, time: ds, column: y}
      data: $GPX_DATA/demand/m3_yearly.csv
      horizon: 6
    season: 1
    quoted: {best peer: {error: 2.598, interval-score: 28.71}}
  carparts:
    forecast:
      <<: *many
      data: $GPX_DATA/demand/carparts.csv
      horizon: 12
    season: 1
    quoted: {best peer: {error: 0.715, interval-score: 9.15}}
  pasta:
    forecast:
      <<: *many
      data: $GPX_DATA/demand/pasta.csv
      horizon: 28
      regressors: [promotion]
    season: 7
    quoted: {best peer: {error: 0.829, interval-score: 6.56}}
  price_germany:
    forecast:
      <<: &single {time: ds, column: y}
      data: $GPX_DATA/demand/single/price_germany.csv
      horizon: 24
      backtest: 21
      regressors: [load, wind_and_sun]
    season: 24
    quoted: {best peer: {error: 1.068, interval-score: 7.02}}
  load_summer:
    forecast:
      <<: *single
      data: $GPX_DATA/demand/single/load_summer.csv
      horizon: 48
      backtest: 14
      regressors: [temperature, holiday]
    season: 24
    quoted: {best peer: {error: 1.001, interval-score: 8.03}}
