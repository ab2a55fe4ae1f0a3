# A simulated cohort of the AML release's size: 359 subjects, 8 tubes, 30,000 events (2.8 GB).
name: full
demo: null
channels: [FS, SS, FL1, FL2, FL3, FL4, FL5]
transform:
  kind: logicle
  top: 1048576
  width: 0.75
  channels:
    FS: {kind: none}
clean_acquisition: false
drop_saturated: [FS]
methods: [kmeans, lstc, levelset, forest, moments]
lstc: {minobs: 1000, count_all: false}
