# What gpx uses where a job leaves a choice open. Of an ordered list, it takes the first entry that is
# installed, suits the kernel and fits in memory.
kernels: [linear + matern52]
approximations: [vfe, fitc]
simulators: [pathwise, tcmc, pimc]
reference: fcmc # what gpx compare measures other simulators against
inducing: 100
jitter: 1e-6
samples: 200
