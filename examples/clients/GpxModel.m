classdef GpxModel < handle
  % A client for gpx serve, for Octave 7 or later and for MATLAB.
  %
  %   model = GpxModel('tank.gpx', '--samples', '500');
  %   [y, reply] = model.forecast([0.2 4.1; 0.2 4.2], 0.5 * ones(10, 1), 'limit', {'level>9'});
  %   plot([y.lower y.mean y.upper]);
  %   model.close();

  properties (SetAccess = private)
    inputs
    outputs
    lag
  end
  properties (Access = private)
    process
    to
    from
    sent = 0
  end

  methods
    function self = GpxModel(path, varargin)
      args = [{'serve'}, varargin, {'--', path}];
      if inOctave()
        [to, from, process] = popen2('gpx', args, true);
        fcntl(to, F_SETFD, 1); % Close on exec, or a later child would hold the server's input open.
      else
        builder = java.lang.ProcessBuilder([{'gpx'}, args]);
        builder.directory(java.io.File(pwd));
        process = builder.start();
        to = java.io.PrintStream(process.getOutputStream(), true, 'UTF-8');
        from = java.io.BufferedReader(java.io.InputStreamReader(process.getInputStream(), 'UTF-8'));
      end
      self.to = to; self.from = from; self.process = process;
      reply = self.ask('"describe":true');
      self.inputs = [{}; reply.model.inputs];
      self.outputs = reply.model.outputs;
      self.lag = reply.model.lag;
    end

    % past is rows x [inputs, outputs] and plan is steps x inputs, oldest first; NaN is a gap, and []
    % leaves one out. Pairs of a key and a value follow. y.mean, y.sd, y.lower and y.upper are
    % steps x outputs.
    function [y, reply] = forecast(self, past, plan, varargin)
      text = ['"past":' byColumn([self.inputs; self.outputs], past) ',"plan":' byColumn(self.inputs, plan)];
      for i = 1:2:numel(varargin)
        text = [text ',' jsonencode(varargin{i}) ':' jsonencode(varargin{i + 1})];
      end
      reply = self.ask(text);
      each = struct2cell(reply.outputs);
      each = [each{:}];
      y = struct('mean', [each.mean], 'sd', [each.sd], 'lower', [each.lower], 'upper', [each.upper]);
    end

    function close(self)
      if inOctave()
        fclose(self.to);
        fclose(self.from);
        waitpid(self.process);
      else
        self.to.close();
        self.process.waitFor();
      end
    end
  end

  methods (Access = private)
    function reply = ask(self, members)
      self.sent = self.sent + 1;
      request = sprintf('{"id":%d,%s}', self.sent, members);
      if inOctave()
        fprintf(self.to, '%s\n', request);
        fflush(self.to);
      else
        self.to.println(request);
      end
      reply = self.receive();
      while isfield(reply, 'id') && reply.id ~= self.sent % It answers a call that was interrupted.
        reply = self.receive();
      end
      if isfield(reply, 'error')
        error('gpx:refused', '%s', reply.error);
      end
    end

    function reply = receive(self)
      if inOctave()
        line = fscanf(self.from, ' %[^\n]', 'C'); % fgetl would wait for the line after.
      else
        line = char(self.from.readLine());
      end
      if isempty(line)
        error('gpx:ended', 'gpx serve has ended; check that gpx is on the PATH and that it opens the model');
      end
      if inOctave()
        reply = jsondecode(line, 'makeValidName', false); % Names made valid can collide.
      else
        reply = jsondecode(line);
      end
    end
  end
end

function yes = inOctave()
  yes = exist('OCTAVE_VERSION', 'builtin') > 0;
end

% Octave's jsonencode keeps only 15 digits.
function text = byColumn(names, values)
  if isempty(values)
    text = 'null';
    return
  end
  if size(values, 2) ~= numel(names)
    error('gpx:columns', 'give one column for each of: %s', strjoin(names', ', '));
  end
  members = cell(1, numel(names));
  for j = 1:numel(names)
    list = regexprep(sprintf('%.17g,', values(:, j)), 'NaN|NA', 'null');
    members{j} = [jsonencode(names{j}) ':[' list(1:end - 1) ']'];
  end
  text = ['{' strjoin(members, ',') '}'];
end
