# With no sample sheet the workflow simulates a cohort. These reduced sizes apply to that demo
# alone. README.md in this folder lists every setting.
demo:
  simulation: {subjects: 96, events: 3000}
  channels: [FS, SS, FL1, FL2, FL3, FL4, FL5]
  lstc: {count_all: false}  # as in the thesis, for figure 5
  thesis:
    in_all: true
    mise_sizes: [500, 1000, 2000, 4000]
    splitter_events: 10000
    sweep_repeats: 10
  studies: {mise_events: 4000}
