# The tables of plants in docs/accuracy.md. bench/README.md credits the records.
# gpx is given the columns, the rows and init, and nothing else.
reference: ARX
methods:
  automatic: {}

data:
  Silverbox multisine:
    <<: &benchmark {group: Benchmarks, seeds: 5}
    fit: &silverbox {data: $GPX_DATA/silverbox/SNLS80mV.csv, inputs: V1, outputs: V2, rows: "40650:105712", init: 50}
    simulate: {rows: "105712:127400"}
    scale: 1000 # mV
  Silverbox arrow:
    <<: *benchmark
    fit: *silverbox
    simulate: {rows: "100:40575"}
    scale: 1000
  Silverbox no extrapolation:
    <<: *benchmark
    fit: *silverbox
    simulate: {rows: "100:32100"}
    scale: 1000
  Wiener-Hammerstein:
    <<: *benchmark
    fit:
      data: $GPX_DATA/sysid/wiener_hammerstein.csv
      inputs: uBenchMark
      outputs: yBenchMark
      rows: "5200:105200"
      init: 50
    simulate: {rows: "105200:184000"}
    scale: 1000 # mV
  tanks:
    <<: *benchmark
    fit: {data: $GPX_DATA/sysid/tanks.csv, inputs: uEst, outputs: yEst, init: 50}
    simulate: {inputs: uVal, outputs: yVal}
  CED1:
    <<: *benchmark
    fit: {data: $GPX_DATA/sysid/ced.csv, inputs: u11, outputs: z11, rows: "0:400", init: 10}
    simulate: {rows: "400:500"}
  CED2:
    <<: *benchmark
    fit: {data: $GPX_DATA/sysid/ced.csv, inputs: u12, outputs: z12, rows: "0:400", init: 10}
    simulate: {rows: "400:500"}
  dryer:
    <<: *benchmark
    fit: {data: $GPX_DATA/sysid/dryer.dat, inputs: 1, outputs: 2, rows: "0:500", init: 20}
    simulate: {rows: "500:1000"}
  Bouc-Wen:
    <<: *benchmark
    fit: {data: $GPX_DATA/plants/boucwen_train.csv, inputs: u, outputs: y, init: 50}
    simulate: {data: $GPX_DATA/plants/boucwen_test.csv}
    scale: 1e6 # µm
  EMPS:
    <<: *benchmark
    fit: {data: $GPX_DATA/plants/emps_train.csv, inputs: u, outputs: y, init: 20}
    simulate: {data: $GPX_DATA/plants/emps_test.csv}

  # The errors of ARX are those in plants/index.tsv. Each is below that of the test rows' own mean.
  boucwen:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/boucwen_train.csv, inputs: u, outputs: y, init: 50}
    simulate: {data: $GPX_DATA/plants/boucwen_test.csv}
    quoted: {ARX: {error: 0.0001496}}
  buck:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/buck_train.csv, inputs: u, outputs: y, init: 20}
    simulate: {data: $GPX_DATA/plants/buck_test.csv}
    quoted: {ARX: {error: 0.7248}}
  cd_arm:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/cd_arm_train.csv, inputs: [u1, u2], outputs: [y1, y2], init: 50}
    simulate: {data: $GPX_DATA/plants/cd_arm_test.csv}
    quoted: {ARX: {error: [0.1025, 0.1469]}}
  cstr:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/cstr_train.csv, inputs: u, outputs: [y1, y2], init: 50}
    simulate: {data: $GPX_DATA/plants/cstr_test.csv}
    quoted: {ARX: {error: [0.002252, 0.2444]}}
  dc_generator:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/dc_generator_train.csv, inputs: u, outputs: y, init: 20}
    simulate: {data: $GPX_DATA/plants/dc_generator_test.csv}
    quoted: {ARX: {error: 423.4}}
  emps:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/emps_train.csv, inputs: u, outputs: y, init: 20}
    simulate: {data: $GPX_DATA/plants/emps_test.csv}
    quoted: {ARX: {error: 14.51}}
  exchanger:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/exchanger_train.csv, inputs: u, outputs: y, init: 50}
    simulate: {data: $GPX_DATA/plants/exchanger_test.csv}
    quoted: {ARX: {error: 0.4291}}
  glass_furnace:
    group: Fifteen plants
    fit:
      data: $GPX_DATA/plants/glass_furnace_train.csv
      inputs: [u1, u2, u3]
      outputs: [y1, y2, y3, y4, y5, y6]
      init: 50
    simulate: {data: $GPX_DATA/plants/glass_furnace_test.csv}
    quoted: {ARX: {error: [0.5494, 0.5622, 0.5448, 0.3148, 0.2547, 0.5929]}}
  heating:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/heating_train.csv, inputs: u, outputs: y, init: 20}
    simulate: {data: $GPX_DATA/plants/heating_test.csv}
    quoted: {ARX: {error: 7.603}}
  mirror:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/mirror_train.csv, inputs: [u1, u2, u3], outputs: [y1, y2, y3], init: 100}
    simulate: {data: $GPX_DATA/plants/mirror_test.csv}
    quoted: {ARX: {error: [0.1616, 0.2184, 0.2152]}}
  ph:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/ph_train.csv, inputs: [u1, u2], outputs: y, init: 20}
    simulate: {data: $GPX_DATA/plants/ph_test.csv}
    quoted: {ARX: {error: 1.573}}
  robot_arm:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/robot_arm_train.csv, inputs: u, outputs: y, init: 50}
    simulate: {data: $GPX_DATA/plants/robot_arm_test.csv}
    quoted: {ARX: {error: 0.01053}}
  two_tanks:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/two_tanks_train.csv, inputs: u, outputs: [y1, y2], init: 50}
    simulate: {data: $GPX_DATA/plants/two_tanks_test.csv}
    quoted: {ARX: {error: [0.5566, 0.4996]}}
  whpn:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/whpn_train.csv, inputs: u, outputs: y, init: 50}
    simulate: {data: $GPX_DATA/plants/whpn_test.csv}
    quoted: {ARX: {error: 0.04057}}
  winding:
    group: Fifteen plants
    fit: {data: $GPX_DATA/plants/winding_train.csv, inputs: [u1, u2, u3, u4, u5], outputs: [y1, y2], init: 50}
    simulate: {data: $GPX_DATA/plants/winding_test.csv}
    quoted: {ARX: {error: [0.2224, 0.6628]}}

  # Likewise, from plants_hard/index.tsv.
  ev_battery:
    group: Hard plants
    fit: {data: $GPX_DATA/plants_hard/ev_battery_train.csv, inputs: [u1, u2], outputs: y, init: 50}
    simulate: {data: $GPX_DATA/plants_hard/ev_battery_test.csv}
    quoted: {ARX: {error: 1.339}}
  sulfur_recovery:
    group: Hard plants
    fit:
      data: $GPX_DATA/plants_hard/sulfur_recovery_train.csv
      inputs: [u1, u2, u3, u4, u5]
      outputs: [y1, y2]
      init: 50
    simulate: {data: $GPX_DATA/plants_hard/sulfur_recovery_test.csv}
    quoted: {ARX: {error: [0.02016, 0.02003]}}
  wall:
    group: Hard plants
    fit: {data: $GPX_DATA/plants_hard/wall_train.csv, inputs: [u1, u2], outputs: y, init: 50}
    simulate: {data: $GPX_DATA/plants_hard/wall_test.csv}
    quoted: {ARX: {error: 0.1385}}
