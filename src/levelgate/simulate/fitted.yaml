# Written by `python -m benchmarks.simulator`. See parameters.py.
lineages:
  lymphocytes:
    share: 0.131
    share_spread: 0.649
    in_blood: 2.21
    in_aml: 10.5
    glow: 150.0
    glow_spread: 0.269
    spread: {FS: 0.153, SS: 0.245, CD45: 0.286, markers: 0.337}
    levels: {FS: 383000.0, SS: 2900.0, CD45: 36700.0, CD38: 416.0}
    subsets:
      CD4 T cells:
        share: 0.365
        levels: {CD3: 27200.0, CD5: 22300.0, CD7: 8140.0, CD2: 5610.0, CD4: 8190.0}
      CD8 T cells:
        share: 0.419
        levels: {CD3: 36100.0, CD5: 14900.0, CD7: 7190.0, CD2: 6040.0, CD8: 119000.0}
      kappa B cells:
        share: 0.0734
        levels: {CD19: 9610.0, CD20: 15100.0, HLA-DR: 77900.0, Kappa: 48200.0}
      lambda B cells:
        share: 0.043
        levels: {CD19: 10300.0, CD20: 18200.0, HLA-DR: 63900.0, Lambda: 44900.0}
      NK cells:
        share: 0.141
        levels: {CD7: 31200.0, CD2: 5230.0, CD16: 19300.0, CD56: 8790.0, CD38: 7810.0}
  monocytes:
    share: 0.0297
    share_spread: 0.788
    in_blood: 1.87
    in_aml: 0.812
    glow: 577.0
    glow_spread: 0.487
    spread: {FS: 0.21, SS: 0.208, CD45: 0.575, markers: 0.517}
    levels: {FS: 673000.0, SS: 9670.0, CD45: 43000.0, CD14: 54100.0, CD11c: 28600.0, CD64: 14400.0, CD33: 16100.0,
      CD13: 29000.0, HLA-DR: 31200.0, CD4: 2080.0, CD38: 8610.0, CD15: 2360.0, Kappa: 31200.0, Lambda: 44000.0}
  granulocytes:
    share: 0.759
    share_spread: 0.527
    in_blood: 1.93
    in_aml: 0.275
    glow: 668.0
    glow_spread: 0.257
    spread: {FS: 0.192, SS: 0.262, CD45: 0.387, markers: 0.488}
    levels: {FS: 738000.0, SS: 22600.0, CD45: 3640.0, CD15: 21200.0, CD13: 384.0, CD16: 229.0, CD11c: 180.0,
      CD64: 3500.0, CD33: 3470.0, CD38: 2000.0, CD10: 34.9, Kappa: 4150.0, Lambda: 4650.0}
    matures_to: {FS: 785000.0, SS: 20300.0, CD45: 21100.0, CD15: 33000.0, CD13: 28300.0, CD16: 113000.0,
      CD11c: 17400.0, CD64: 422.0, CD33: 1080.0, CD38: 682.0, CD10: 2140.0, Kappa: 1390.0, Lambda: 2810.0}
  precursors:
    share: 0.0213
    share_spread: 0.405
    in_blood: 1.09
    in_aml: 0.767
    glow: 220.0
    glow_spread: 0.404
    spread: {FS: 0.271, SS: 0.415, CD45: 0.771, markers: 0.789}
    levels: {CD45: 5040.0, HLA-DR: 60600.0, CD38: 19100.0}
    subsets:
      myeloid precursors:
        share: 0.736
        levels: {FS: 580000.0, SS: 6680.0, CD34: 17800.0, CD117: 4440.0, CD13: 17500.0, CD33: 3980.0}
      B precursors:
        share: 0.318
        levels: {FS: 330000.0, SS: 3130.0, CD19: 8770.0, CD10: 12700.0, CD20: 1030.0}
  debris:
    share: 0.0638
    share_spread: 0.953
    in_blood: 2.42
    in_aml: 0.719
    glow: 140.0
    glow_spread: 1.6
    spread: {FS: 0.317, SS: 0.392, CD45: 1.02, markers: 0.495}
    levels: {FS: 240000.0, SS: 2320.0, CD45: 400.0, CD38: 179.0}
  dead cells:
    share: 0.00894
    share_spread: 0.777
    in_blood: 0.812
    in_aml: 0.954
    glow: 2930.0
    glow_spread: 1.07
    spread: {FS: 0.338, SS: 0.508, CD45: 0.625, markers: 1.03}
    levels: {FS: 567000.0, SS: 12900.0, CD45: 7650.0, 7AAD: 25100.0}
leukaemia:
  share_power: 1.49
  glow: 427.0
  glow_spread: 0.447
  spread: {FS: 0.211, SS: 0.219, CD45: 0.517, markers: 0.616}
  between_patients: {FS: 0.121, SS: 0.12, CD45: 0.768, markers: 0.535}
  granulocytes: {SS: 0.361, CD15: 0.762, CD16: 0.635, CD10: 0.479}
  stray_markers: {CD7: 8190.0, CD56: 12000.0, CD19: 1200.0, CD2: 645.0}
  kinds:
    immature: {FS: 556000.0, SS: 3510.0, CD45: 3210.0, CD34: 9680.0, CD117: 1750.0, HLA-DR: 25100.0, CD38: 5950.0,
      CD13: 3060.0, CD33: 1660.0, CD11c: 678.0, CD4: 248.0, Kappa: 576.0, Lambda: 741.0}
    maturing: {FS: 591000.0, SS: 6130.0, CD45: 7600.0, CD34: 9810.0, CD117: 7720.0, HLA-DR: 20200.0, CD38: 7950.0,
      CD13: 23300.0, CD33: 7350.0, CD15: 1240.0, CD11c: 2540.0, CD64: 1670.0, Kappa: 2200.0, Lambda: 3090.0}
    monocytic: {FS: 670000.0, SS: 7370.0, CD45: 15200.0, HLA-DR: 45100.0, CD64: 10000.0, CD33: 18400.0,
      CD11c: 9130.0, CD4: 1830.0, CD13: 9860.0, CD38: 13100.0, CD15: 4050.0, CD14: 2840.0, Kappa: 9780.0,
      Lambda: 13400.0}
    promyelocytic: {FS: 819000.0, SS: 12500.0, CD45: 5130.0, CD117: 4570.0, CD33: 26300.0, CD13: 15700.0,
      CD64: 2980.0, CD38: 6720.0, Kappa: 2820.0, Lambda: 3120.0}
maturity: {odds: 2.01, in_blood: 3.92, in_aml: 0.455, between_subjects: 0.745, within_subject: 2.63}
subjects:
  subset_shares: 0.706
  levels: {FS: 0.0734, SS: 0.1, CD45: 0.154, markers: 0.175}
  glow: 0.196
  glow_by_lineage: 0.167
  staining: {CD45: 0.0901, Kappa: 0.36, Lambda: 0.482, CD19: 0.261, CD20: 0.261, CD7: 0.253, CD4: 0.233,
    CD8: 0.242, CD2: 0.318, CD15: 0.243, CD13: 0.225, CD16: 0.389, CD56: 0.238, CD14: 0.242, CD11c: 0.402,
    CD64: 0.522, CD33: 0.461, HLA-DR: 0.276, CD117: 0.262, CD34: 0.259, CD38: 0.251, CD5: 0.282, CD3: 0.286,
    CD10: 0.31, 7AAD: 0.248}
events: {size: 0.664, glow_size: 0.798, skew: 0.114, tails: 0.307}
instrument:
  gains: {FS: 0.0404, SS: 0.0361, FL1: 0.146, FL2: 0.0707, FL3: 0.125, FL4: 0.251, FL5: 0.0455}
  drift: {FS: 0.0104, SS: 0.0289, FL1: 0.0622, FL2: 0.0787, FL3: 0.0713, FL4: 0.0557, FL5: 0.173}
  glow_spread: {FL1: 0.0705, FL2: 0.0806, FL3: 0.426, FL4: 0.258, FL5: 0.286}
  spillover_error: 0.0281
  counting_noise: 9.81
  electronic_noise: 120.0
  background:
    '1': {FL1: 1.45, FL2: 0.862, FL3: 0.712, FL4: 0.359, FL5: 0.199}
    '2': {FL1: 1.7, FL2: 1.62, FL3: 0.46, FL4: 0.261, FL5: 0.358}
    '3': {FL1: 2.59, FL2: 0.861, FL3: 0.631, FL4: 0.238, FL5: 0.134}
    '4': {FL1: 0.984, FL2: 1.11, FL3: 0.174, FL4: 0.373, FL5: 0.138}
    '5': {FL1: 2.25, FL2: 0.723, FL3: 0.717, FL4: 0.29, FL5: 0.197}
    '6': {FL1: 1.45, FL2: 0.99, FL3: 0.668, FL4: 0.295, FL5: 0.245}
    '7': {FL1: 1.34, FL2: 0.9, FL3: 0.686, FL4: 0.295, FL5: 0.0723}
    '8': {FL1: 1.5, FL2: 0.923, FL3: 0.645, FL4: 0.434, FL5: 0.208}
