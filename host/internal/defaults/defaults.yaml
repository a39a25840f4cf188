# What gpx uses where a job leaves a choice open. Of an ordered list, it takes the first entry that is
# installed, suits the model and fits in memory. A component that your own file adds must be installed.
kernels: [linear + matern52] # over lags; a fit tries each
curve-kernels: [matern32 + rbf] # of a curve beside hidden states; likewise
approximations: [vfe, fitc]
simulators: [pathwise, tcmc, pimc]
reference: fcmc # what gpx compare measures other simulators against
series: [qpgp]
compared-series: qpgp(carry=off) # whose kernels gpx compare sets side by side; carried innovations would replace them
signal: signal # the series model of gpx period and gpx smooth
inducing: 100
jitter: 1e-6
samples: 200

# What gpx fit tries: APPROXIMATION, or APPROXIMATION with KERNEL. "lags" is the first of the approximations that suits.
candidates: [paths, statespace, lags with linear + constant, lags]
# These follow unless the first has the greatest evidence and no other forecasts clearly better.
# One with lags varies the best lag model, if that leads.
further-candidates: ["statespace(criterion=free-run)", lags with linear + rbf, noe]
unstable-candidates: ["statespace(criterion=prediction)"] # these join where a controller holds an unstable plant
budget: 24
orders: [1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32] # numbers of lags, ascending
# Where your file has inducing or jitter but not its list here, your value replaces that list.
search-inducing: [100, 200, 400]
jitters: [1e-6, 1e-8] # the first that is far below the error variance of a linear model is used
screening: [cin] # the simulator that ranks candidates
