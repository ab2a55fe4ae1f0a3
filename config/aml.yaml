# The thesis's settings for the FlowCAP-II AML release (FlowRepository FR-FCM-ZZYA). Run with
#   snakemake --cores N --configfile config/aml.yaml --config data=FOLDER_OR_ZIP
name: aml
samples: AML*.csv  # AML.csv, or else AMLTraining.csv, anywhere in the release
positive: aml
channels: [FS, SS, FL1, FL2, FL3, FL4, FL5]  # as in the thesis, with the 7AAD of tube 8
check_markers: false  # spellings vary between subjects; the sheet says which tube is which
transform:
  kind: logicle
  top: 1048576
  width: 0.75
  decades: 4.5
  channels:
    FS: {kind: none}
clean_acquisition: false  # the thesis had no such step
drop_saturated: [FS]  # as FlowCAP's CSV release did
lof_k: 100
lof_cutoff: 1
kmeans: {k: 25}
lstc: {minobs: 1000, splitter: nelder-mead, itermax: 800, bandwidth: thesis, count_all: false}
repeats: 100
thesis: {in_all: true, aml_release: true}
