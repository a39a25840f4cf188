# What gpx uses where a job leaves a choice open. Of an ordered list, it takes the first entry that is
# installed, suits the kernel and fits in memory. A component that your own file adds must be installed.
kernels: [linear + matern52]
approximations: [vfe, fitc]
simulators: [pathwise, tcmc, pimc]
reference: fcmc # what gpx compare measures other simulators against
series: [qpgp]
compared-series: qpgp(carry=off) # whose kernels gpx compare sets side by side; carried innovations would replace them
inducing: 100
jitter: 1e-6
samples: 200

# What gpx fit compares on held-out rows.
# Where your file has kernels, inducing, jitter or curve-kernels but not the list below that matches it, your value replaces that list.
budget: 24
orders: [1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32] # numbers of lags, ascending
first-orders: [4, 2, 8, 12] # tried with the first kernel, besides those of the best linear model
linear-kernels: [linear + constant]
search-kernels: [linear + matern52, linear + rbf]
strengths: [3] # ceilings on the nonlinear variance, in one-step error variances of the linear model
search-inducing: [100, 200, 400]
jitters: [1e-6, 1e-8] # the first that is far below that error variance is used
hidden-states: [statespace, "statespace(criterion=free-run)"] # approximations that offer "wired"; a slow plant takes the first
hidden-states-under-feedback: ["statespace(criterion=prediction)"] # where free runs cannot identify the plant
with-disturbance: [paths] # approximations that offer "disturbs"; one may take the place of the whole blend
curve-kernels: [matern32] # of their curves
long-curve-kernels: ["matern32 + polynomial(degree=3, variance=0.1, offset=0.1)"] # the same, from 10,000 rows of a quick plant
refinements: [noe] # approximations that go on from a trained candidate
screening: [cin] # the simulator that ranks candidates
