# Written by `python -m benchmarks.simulator`. See parameters.py.
lineages:
  lymphocytes:
    share: 0.132
    share_spread: 0.609
    in_blood: 2.22
    in_aml: 8.99
    glow: 145.0
    glow_spread: 0.257
    spread: {FS: 0.144, SS: 0.228, CD45: 0.272, markers: 0.313}
    levels: {FS: 381000.0, SS: 2940.0, CD45: 36800.0, CD38: 436.0}
    subsets:
      CD4 T cells:
        share: 0.362
        levels: {CD3: 26400.0, CD5: 21100.0, CD7: 9200.0, CD2: 5550.0, CD4: 8200.0}
      CD8 T cells:
        share: 0.449
        levels: {CD3: 37300.0, CD5: 16100.0, CD7: 7160.0, CD2: 6080.0, CD8: 113000.0}
      kappa B cells:
        share: 0.0723
        levels: {CD19: 10000.0, CD20: 15100.0, HLA-DR: 71800.0, Kappa: 47800.0}
      lambda B cells:
        share: 0.043
        levels: {CD19: 10400.0, CD20: 18100.0, HLA-DR: 61900.0, Lambda: 44500.0}
      NK cells:
        share: 0.143
        levels: {CD7: 32200.0, CD2: 5120.0, CD16: 18800.0, CD56: 8600.0, CD38: 7990.0}
  monocytes:
    share: 0.0293
    share_spread: 0.772
    in_blood: 1.83
    in_aml: 0.629
    glow: 523.0
    glow_spread: 0.469
    spread: {FS: 0.201, SS: 0.205, CD45: 0.546, markers: 0.484}
    levels: {FS: 667000.0, SS: 9560.0, CD45: 42900.0, CD14: 50300.0, CD11c: 28300.0, CD64: 15000.0, CD33: 16000.0,
      CD13: 28000.0, HLA-DR: 31200.0, CD4: 2050.0, CD38: 8310.0, CD15: 2460.0, Kappa: 34300.0, Lambda: 46600.0}
  granulocytes:
    share: 0.79
    share_spread: 0.59
    in_blood: 1.89
    in_aml: 0.401
    glow: 670.0
    glow_spread: 0.259
    spread: {FS: 0.196, SS: 0.25, CD45: 0.358, markers: 0.476}
    levels: {FS: 743000.0, SS: 22500.0, CD45: 3630.0, CD15: 20100.0, CD13: 417.0, CD16: 217.0, CD11c: 176.0,
      CD64: 3440.0, CD33: 3500.0, CD38: 2000.0, CD10: 34.9, Kappa: 3760.0, Lambda: 4390.0}
    matures_to: {FS: 795000.0, SS: 20500.0, CD45: 21900.0, CD15: 34500.0, CD13: 29500.0, CD16: 127000.0,
      CD11c: 18400.0, CD64: 435.0, CD33: 1110.0, CD38: 697.0, CD10: 2210.0, Kappa: 1390.0, Lambda: 2850.0}
  precursors:
    share: 0.021
    share_spread: 0.38
    in_blood: 0.952
    in_aml: 0.755
    glow: 240.0
    glow_spread: 0.406
    spread: {FS: 0.314, SS: 0.419, CD45: 0.73, markers: 0.867}
    levels: {CD45: 4960.0, HLA-DR: 59100.0, CD38: 18700.0}
    subsets:
      myeloid precursors:
        share: 0.727
        levels: {FS: 584000.0, SS: 6850.0, CD34: 17200.0, CD117: 4450.0, CD13: 20600.0, CD33: 3980.0}
      B precursors:
        share: 0.346
        levels: {FS: 328000.0, SS: 3120.0, CD19: 8620.0, CD10: 12500.0, CD20: 1060.0}
  debris:
    share: 0.0646
    share_spread: 0.93
    in_blood: 2.79
    in_aml: 0.883
    glow: 132.0
    glow_spread: 1.65
    spread: {FS: 0.365, SS: 0.364, CD45: 0.965, markers: 0.499}
    levels: {FS: 235000.0, SS: 2260.0, CD45: 384.0, CD38: 172.0}
  dead cells:
    share: 0.009
    share_spread: 0.768
    in_blood: 0.813
    in_aml: 0.945
    glow: 3000.0
    glow_spread: 1.1
    spread: {FS: 0.359, SS: 0.504, CD45: 0.624, markers: 1.02}
    levels: {FS: 590000.0, SS: 13700.0, CD45: 7690.0, 7AAD: 25100.0}
leukaemia:
  share_power: 1.01
  glow: 438.0
  glow_spread: 0.581
  spread: {FS: 0.332, SS: 0.26, CD45: 0.6, markers: 0.733}
  between_patients: {FS: 0.43, SS: 0.137, CD45: 0.505, markers: 0.497}
  granulocytes: {SS: 0.403, CD15: 0.775, CD16: 0.652, CD10: 0.492}
  stray_markers: {CD7: 8120.0, CD56: 12000.0, CD19: 1250.0, CD2: 679.0}
  kinds:
    immature: {FS: 641000.0, SS: 3910.0, CD45: 2940.0, CD34: 10800.0, CD117: 2080.0, HLA-DR: 31400.0,
      CD38: 6830.0, CD13: 3970.0, CD33: 1950.0, CD11c: 742.0, CD4: 265.0, Kappa: 624.0, Lambda: 790.0}
    maturing: {FS: 596000.0, SS: 6390.0, CD45: 11200.0, CD34: 8460.0, CD117: 6470.0, HLA-DR: 18400.0,
      CD38: 7750.0, CD13: 25000.0, CD33: 7060.0, CD15: 1230.0, CD11c: 2610.0, CD64: 1680.0, Kappa: 2180.0,
      Lambda: 2920.0}
    monocytic: {FS: 676000.0, SS: 7430.0, CD45: 17500.0, HLA-DR: 39500.0, CD64: 9950.0, CD33: 18000.0,
      CD11c: 9430.0, CD4: 1950.0, CD13: 9460.0, CD38: 12600.0, CD15: 3920.0, CD14: 2820.0, Kappa: 9700.0,
      Lambda: 14700.0}
    promyelocytic: {FS: 779000.0, SS: 12300.0, CD45: 4900.0, CD117: 4480.0, CD33: 26300.0, CD13: 15500.0,
      CD64: 3040.0, CD38: 6680.0, Kappa: 2810.0, Lambda: 3120.0}
maturity: {odds: 2.0, in_blood: 3.66, in_aml: 0.445, between_subjects: 0.787, within_subject: 2.51}
subjects:
  subset_shares: 0.679
  levels: {FS: 0.0411, SS: 0.0816, CD45: 0.143, markers: 0.176}
  glow: 0.203
  glow_by_lineage: 0.147
  staining: {CD45: 0.0916, Kappa: 0.388, Lambda: 0.5, CD19: 0.268, CD20: 0.263, CD7: 0.26, CD4: 0.224,
    CD8: 0.243, CD2: 0.367, CD15: 0.271, CD13: 0.228, CD16: 0.348, CD56: 0.241, CD14: 0.24, CD11c: 0.379,
    CD64: 0.51, CD33: 0.457, HLA-DR: 0.266, CD117: 0.248, CD34: 0.253, CD38: 0.233, CD5: 0.279, CD3: 0.287,
    CD10: 0.301, 7AAD: 0.244}
events: {size: 0.761, glow_size: 0.825, skew: 0.125, tails: 0.358}
instrument:
  gains: {FS: 0.0436, SS: 0.0382, FL1: 0.145, FL2: 0.0654, FL3: 0.14, FL4: 0.274, FL5: 0.0472}
  drift: {FS: 0.0112, SS: 0.0287, FL1: 0.0638, FL2: 0.0801, FL3: 0.0707, FL4: 0.0563, FL5: 0.183}
  glow_spread: {FL1: 0.0725, FL2: 0.0847, FL3: 0.429, FL4: 0.234, FL5: 0.276}
  spillover_error: 0.0278
  counting_noise: 9.98
  electronic_noise: 123.0
  background:
    '1': {FL1: 1.47, FL2: 0.868, FL3: 0.712, FL4: 0.36, FL5: 0.198}
    '2': {FL1: 1.83, FL2: 1.73, FL3: 0.459, FL4: 0.261, FL5: 0.362}
    '3': {FL1: 2.59, FL2: 0.876, FL3: 0.637, FL4: 0.231, FL5: 0.137}
    '4': {FL1: 1.01, FL2: 1.06, FL3: 0.183, FL4: 0.361, FL5: 0.136}
    '5': {FL1: 2.29, FL2: 0.733, FL3: 0.708, FL4: 0.298, FL5: 0.198}
    '6': {FL1: 1.48, FL2: 1.0, FL3: 0.661, FL4: 0.298, FL5: 0.248}
    '7': {FL1: 1.35, FL2: 0.909, FL3: 0.696, FL4: 0.293, FL5: 0.0727}
    '8': {FL1: 1.51, FL2: 0.931, FL3: 0.65, FL4: 0.437, FL5: 0.208}
