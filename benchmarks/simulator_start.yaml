# Where `simulator.fit` starts, and what it falls back on where the real data say nothing. The
# numbers were set by eye beside the real files. levelgate/simulate/parameters.py says what they mean.
lineages:
  lymphocytes:
    share: 0.14
    share_spread: 0.6
    in_blood: 1.3
    in_aml: 2
    glow: 150
    glow_spread: 0.4
    spread: {FS: 0.13, SS: 0.17, CD45: 0.22, markers: 0.4}
    levels: {FS: 360000, SS: 3600, CD45: 42000, CD38: 2000}
    subsets:
      CD4 T cells: {share: 0.48, levels: {CD3: 24000, CD5: 20000, CD7: 22000, CD2: 7000, CD4: 10000}}
      CD8 T cells: {share: 0.28, levels: {CD3: 24000, CD5: 20000, CD7: 22000, CD2: 7000, CD8: 120000}}
      kappa B cells: {share: 0.08, levels: {CD19: 12000, CD20: 20000, HLA-DR: 60000, Kappa: 40000}}
      lambda B cells: {share: 0.06, levels: {CD19: 12000, CD20: 20000, HLA-DR: 60000, Lambda: 40000}}
      NK cells: {share: 0.1, levels: {CD7: 40000, CD2: 5000, CD16: 20000, CD56: 8000, CD38: 8000}}
  monocytes:
    share: 0.045
    share_spread: 0.5
    in_blood: 1.1
    in_aml: 1
    glow: 400
    glow_spread: 0.45
    spread: {FS: 0.16, SS: 0.25, CD45: 0.3, markers: 0.5}
    levels: {FS: 720000, SS: 9500, CD45: 36000, CD14: 80000, CD11c: 18000, CD64: 14000, CD33: 22000,
      CD13: 40000, HLA-DR: 30000, CD4: 2500, CD38: 8000, CD15: 3000, Kappa: 30000, Lambda: 30000}
  granulocytes:
    share: 0.66
    share_spread: 0.4
    in_blood: 1
    in_aml: 0.3
    glow: 650
    glow_spread: 0.35
    spread: {FS: 0.17, SS: 0.2, CD45: 0.22, markers: 0.4}
    levels: {FS: 800000, SS: 26000, CD45: 3800, CD15: 30000, CD13: 800, CD16: 100, CD11c: 400, CD64: 3200,
      CD33: 5000, CD38: 2500, CD10: 100, Kappa: 4000, Lambda: 4000}
    matures_to: {FS: 720000, SS: 24000, CD45: 13000, CD15: 34000, CD13: 35000, CD16: 170000, CD11c: 10000,
      CD64: 500, CD33: 2000, CD38: 600, CD10: 10000, Kappa: 10000, Lambda: 10000}
  precursors:
    share: 0.02
    share_spread: 0.6
    in_blood: 0.6
    in_aml: 1
    glow: 250
    glow_spread: 0.5
    spread: {FS: 0.18, SS: 0.25, CD45: 0.35, markers: 0.55}
    levels: {CD45: 6500, HLA-DR: 50000, CD38: 20000}
    subsets:
      myeloid precursors: {share: 0.6, levels: {FS: 560000, SS: 5500, CD34: 18000, CD117: 5000, CD13: 10000, CD33: 4000}}
      B precursors: {share: 0.4, levels: {FS: 330000, SS: 3000, CD19: 8000, CD10: 15000, CD20: 1000}}
  debris:
    share: 0.11
    share_spread: 0.7
    in_blood: 0.7
    in_aml: 1
    glow: 150
    glow_spread: 0.6
    spread: {FS: 0.28, SS: 0.4, CD45: 0.5, markers: 0.7}
    levels: {FS: 250000, SS: 3400, CD45: 250, CD38: 500}
  dead cells:
    share: 0.008
    share_spread: 0.7
    in_blood: 1
    in_aml: 1
    glow: 3000
    glow_spread: 1
    spread: {FS: 0.35, SS: 0.5, CD45: 0.6, markers: 1}
    levels: {FS: 500000, SS: 14000, CD45: 8000, 7AAD: 25000}
leukaemia:
  share_power: 1
  glow: 300
  glow_spread: 0.5
  spread: {FS: 0.2, SS: 0.28, CD45: 0.35, markers: 0.65}
  between_patients: {FS: 0.12, SS: 0.2, CD45: 0.4, markers: 0.7}
  granulocytes: {SS: 0.8, CD15: 0.8, CD16: 0.7, CD10: 0.7}
  stray_markers: {CD7: 6000, CD56: 8000, CD19: 3000, CD2: 1500}
  kinds:
    immature: {FS: 520000, SS: 5000, CD45: 6500, CD34: 18000, CD117: 5000, HLA-DR: 40000, CD38: 15000, CD13: 10000, CD33: 3000,
      CD11c: 800, CD4: 500, Kappa: 1500, Lambda: 1500}
    maturing: {FS: 620000, SS: 6500, CD45: 7000, CD34: 12000, CD117: 7000, HLA-DR: 25000, CD38: 8000, CD13: 25000, CD33: 9000,
      CD15: 1500, CD11c: 2000, CD64: 1500, Kappa: 3000, Lambda: 3000}
    monocytic: {FS: 740000, SS: 8000, CD45: 16000, HLA-DR: 45000, CD64: 10000, CD33: 25000, CD11c: 7000, CD4: 2000, CD13: 8000,
      CD38: 12000, CD15: 5000, CD14: 3000, Kappa: 12000, Lambda: 12000}
    promyelocytic: {FS: 760000, SS: 12000, CD45: 6000, CD117: 4000, CD33: 28000, CD13: 14000, CD64: 3000, CD38: 6000,
      Kappa: 3000, Lambda: 3000}
maturity: {odds: 0.9, in_blood: 2, in_aml: 0.5, between_subjects: 0.5, within_subject: 2}
subjects:
  subset_shares: 0.45
  levels: {FS: 0.04, SS: 0.08, CD45: 0.12, markers: 0.2}
  glow: 0.3
  glow_by_lineage: 0.15
  staining: {CD45: 0.2, Kappa: 0.3, Lambda: 0.3, CD19: 0.25, CD20: 0.25, CD7: 0.25, CD4: 0.25, CD8: 0.25, CD2: 0.25,
    CD15: 0.25, CD13: 0.3, CD16: 0.3, CD56: 0.25, CD14: 0.25, CD11c: 0.3, CD64: 0.4, CD33: 0.5, HLA-DR: 0.25, CD117: 0.25,
    CD34: 0.25, CD38: 0.3, CD5: 0.25, CD3: 0.25, CD10: 0.3, 7AAD: 0.25}
events: {size: 0.6, glow_size: 0.7, skew: 0.12, tails: 0.25}
instrument:
  gains: {FS: 0.07, SS: 0.1, FL1: 0.1, FL2: 0.1, FL3: 0.1, FL4: 0.1, FL5: 0.1}
  drift: {FS: 0.01, SS: 0.03, FL1: 0.05, FL2: 0.05, FL3: 0.06, FL4: 0.05, FL5: 0.05}
  glow_spread: {FL1: 0.15, FL2: 0.15, FL3: 0.3, FL4: 0.3, FL5: 0.3}
  spillover_error: 0.05
  counting_noise: 12
  electronic_noise: 60
  background:
    "1": {FL1: 1, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
    "2": {FL1: 1, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
    "3": {FL1: 1.5, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
    "4": {FL1: 1, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
    "5": {FL1: 1.5, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
    "6": {FL1: 1.2, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
    "7": {FL1: 1.2, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
    "8": {FL1: 1, FL2: 0.9, FL3: 0.7, FL4: 0.3, FL5: 0.2}
