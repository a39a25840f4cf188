past = dlmread('testdata/log.csv', ',', 1, 0);
plan = dlmread('testdata/plan.csv', ',', 1, 0);
want = dlmread('testdata/want.csv', ',', 1, 0);
past(1, 2) = NaN;

model = GpxModel('testdata/a model.gpx', '--samples', '40');
other = GpxModel('testdata/a model.gpx');
assert(model.inputs, {'valve %'});
fail('model.forecast(past, plan, ''samples'', 0)', 'samples must be');
[y, reply] = model.forecast(past, plan, 'seed', 3, 'limit', {'level>0'});
model.close();

% jsondecode may be off in the last bits.
assert([y.mean y.sd y.lower y.upper], want(:, [2 7 3 8 4 9 5 10]), -1e-14);
assert(reply.limits.per_step, want(:, 12), 1e-14);
assert(size(other.forecast(past, 0.5).mean), [1 2]);
assert(size(other.forecast(past, zeros(2000, 1), 'samples', 4).mean), [2000 2]);
other.close();
fail('GpxModel(''absent.gpx'')', 'has ended');
disp('all agree');
