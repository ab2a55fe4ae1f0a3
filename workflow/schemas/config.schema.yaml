# Made by `python -m levelgate.pipeline.reference`.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  CensoredTime:
    additionalProperties: false
    properties:
      time:
        description: The column of the time to the event, or to the last visit without
          it.
        title: Time
        type: string
      event:
        description: The column that is 1 where the event was seen, and 0 where the
          time is censored.
        title: Event
        type: string
    required:
    - time
    - event
    title: CensoredTime
    type: object
  Export:
    additionalProperties: false
    properties:
      fcs:
        default: false
        description: Write each sample again as FCS, with a population channel.
        title: Fcs
        type: boolean
      gatingml:
        default: false
        description: Write each tube's populations as Gating-ML.
        title: Gatingml
        type: boolean
    title: Export
    type: object
  ForestOptions:
    additionalProperties: false
    properties:
      events:
        default: all
        description: 'Which events to use: those that LOF keeps, a random share, or
          all.'
        enum:
        - lof
        - random
        - all
        title: Events
        type: string
      gates:
        default: 4000
        description: Roughly how many gates of several markers to draw in each tube.
        maximum: 100000
        minimum: 100
        title: Gates
        type: integer
    title: ForestOptions
    type: object
  Gate:
    additionalProperties: false
    properties:
      kind:
        description: '`singlets` drops events with too much area for their height.
          `viability` drops those bright

          in a dye. In mass cytometry, `beads` drops normalisation beads, and `dna`
          drops debris and

          doublets. `auto` keeps one significant region. `file` applies a Gating-ML
          or FlowJo gate.'
        enum:
        - singlets
        - viability
        - beads
        - dna
        - auto
        - file
        title: Kind
        type: string
      channels:
        default: []
        description: '`singlets`: area, then height (default: forward scatter''s).
          `viability`, `beads` and

          `dna`: one channel. `auto`: 1 to 4 channels.'
        items:
          type: string
        maxItems: 4
        title: Channels
        type: array
      pick:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: '`auto`: which region, such as `CD45 high, SS low`.'
        title: Pick
      path:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: '`file`: a Gating-ML 2.0 file or a FlowJo workspace (.wsp).'
        title: Path
      name:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: '`file`: the gate''s name, or its path such as `Cells/Live`,
          if the file has several.'
        title: Name
      tubes:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: 'The tubes to gate. Default: all.'
        title: Tubes
    required:
    - kind
    title: Gate
    type: object
  GmmOptions:
    additionalProperties: false
    properties:
      events:
        default: lof
        description: 'Which events to use: those that LOF keeps, a random share, or
          all.'
        enum:
        - lof
        - random
        - all
        title: Events
        type: string
      components:
        default:
        - 1
        - 2
        - 3
        - 4
        - 6
        - 8
        - 12
        - 16
        - 24
        description: The numbers of components that BIC chooses among.
        items:
          exclusiveMinimum: 0
          type: integer
        minItems: 1
        title: Components
        type: array
      shapes:
        default:
        - full
        - tied
        - diag
        - spherical
        description: The covariance shapes that BIC chooses among.
        items:
          enum:
          - full
          - tied
          - diag
          - spherical
          type: string
        minItems: 1
        title: Shapes
        type: array
      threshold:
        default: 0.0
        description: An event less likely than this to belong to its best component
          is an outlier.
        exclusiveMaximum: 1
        minimum: 0
        title: Threshold
        type: number
    title: GmmOptions
    type: object
  KMeansOptions:
    additionalProperties: false
    properties:
      events:
        default: lof
        description: 'Which events to use: those that LOF keeps, a random share, or
          all.'
        enum:
        - lof
        - random
        - all
        title: Events
        type: string
      k:
        default: 25
        description: The number of clusters or, if it is chosen, the most.
        maximum: 1000
        minimum: 1
        title: K
        type: integer
      choose_k:
        default: fixed
        description: '`normality` splits clusters until each passes an Anderson-Darling
          test.'
        enum:
        - fixed
        - bic
        - normality
        title: Choose K
        type: string
      form:
        default: euclidean
        description: '`mahalanobis` gives each cluster its own shape; `fuzzy` shares
          events between clusters.'
        enum:
        - euclidean
        - mahalanobis
        - fuzzy
        title: Form
        type: string
      fuzziness:
        default: 1.25
        description: The exponent of the fuzzy form.
        maximum: 5
        minimum: 1.01
        title: Fuzziness
        type: number
    title: KMeansOptions
    type: object
  LevelSetOptions:
    additionalProperties: false
    properties:
      events:
        default: all
        description: 'Which events to use: those that LOF keeps, a random share, or
          all.'
        enum:
        - lof
        - random
        - all
        title: Events
        type: string
      significance:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: 'The score that a population must reach: raise it for a coarser
          cut, lower it for a finer.

          Default: that of `LevelSetClustering`.'
        title: Significance
      populations:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Cut the tree into this many populations instead.
        title: Populations
    title: LevelSetOptions
    type: object
  LstcOptions:
    additionalProperties: false
    properties:
      events:
        default: lof
        description: 'Which events to use: those that LOF keeps, a random share, or
          all.'
        enum:
        - lof
        - random
        - all
        title: Events
        type: string
      minobs:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: 'A cell with at most this many events is not cut. Default: the
          thesis''s 1000 for a pool of two

          million events, and in proportion to the square root of any other size.'
        title: Minobs
      splitter:
        default: nelder-mead
        description: How a cell's best cut is sought.
        enum:
        - nelder-mead
        - exact
        - naive
        title: Splitter
        type: string
      itermax:
        default: 800
        description: Nelder-Mead's iterations.
        exclusiveMinimum: 0
        title: Itermax
        type: integer
      criterion:
        default: loglik
        description: What a cut maximises.
        enum:
        - loglik
        - l2
        title: Criterion
        type: string
      min_gain:
        default: 0.0
        description: A cell whose best cut gains less than this is not cut.
        minimum: 0
        title: Min Gain
        type: number
      bandwidth:
        default: thesis
        description: 'The rule of §8 of the thesis, the normal reference (eq. 37),
          half of each cell''s own side,

          or half of the typical cell''s.'
        enum:
        - thesis
        - normal
        - per-cell
        - partition
        title: Bandwidth
        type: string
      bandwidth_factor:
        default: 1.0
        description: Multiplies the bandwidth.
        exclusiveMinimum: 0
        title: Bandwidth Factor
        type: number
      count_all:
        default: true
        description: 'A subject''s shares count all its events. The thesis counts
          only those chosen by `events`,

          which in a small file are too few.'
        title: Count All
        type: boolean
    title: LstcOptions
    type: object
  OnAllEvents:
    additionalProperties: false
    properties:
      events:
        default: all
        description: 'Which events to use: those that LOF keeps, a random share, or
          all.'
        enum:
        - lof
        - random
        - all
        title: Events
        type: string
    title: OnAllEvents
    type: object
  Scale:
    additionalProperties: false
    properties:
      kind:
        default: auto
        description: '`auto`: logicle on fluorescence and arcsinh on mass channels;
          data that is already

          transformed stays as it is, and so does scatter unless it needs a log-like
          axis. Any other

          kind applies to every chosen channel.'
        enum:
        - auto
        - logicle
        - arcsinh
        - log
        - box-cox
        - none
        title: Kind
        type: string
      input:
        default: auto
        description: The scale of the values in the files. `auto` judges it for each
          channel and file.
        enum:
        - auto
        - linear
        - transformed
        title: Input
        type: string
      top:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: 'Logicle T. Default: the channel''s range, if the events bear
          it out.'
        title: Top
      width:
        anyOf:
        - minimum: 0
          type: number
        - type: 'null'
        default: null
        description: 'Logicle W. Default: from the cohort''s negative values.'
        title: Width
      decades:
        default: 4.5
        description: Logicle M.
        exclusiveMinimum: 0
        maximum: 12
        title: Decades
        type: number
      cofactor:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: 'arcsinh(x / cofactor). Default: 5 on mass channels, else 150.'
        title: Cofactor
      floor:
        default: 1.0
        description: '`log` raises smaller values to this.'
        exclusiveMinimum: 0
        title: Floor
        type: number
      power:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 2
          type: number
        - type: 'null'
        default: null
        description: 'Box-Cox λ. Default: the most likely for the cohort, from 0.1
          to 1.'
        title: Power
    title: Scale
    type: object
  Simulation:
    additionalProperties: false
    properties:
      subjects:
        default: 359
        description: One in eight has AML.
        maximum: 10000
        minimum: 24
        title: Subjects
        type: integer
      events:
        default: 30000
        description: Events in each file.
        maximum: 10000000
        minimum: 10
        title: Events
        type: integer
      tubes:
        default:
        - '1'
        - '2'
        - '3'
        - '4'
        - '5'
        - '6'
        - '7'
        - '8'
        description: Which of the release's tubes to simulate.
        items:
          enum:
          - '1'
          - '2'
          - '3'
          - '4'
          - '5'
          - '6'
          - '7'
          - '8'
          type: string
        minItems: 1
        title: Tubes
        type: array
      blasts:
        anyOf:
        - items:
            type: number
          type: array
        - type: 'null'
        default: null
        description: 'The patients'' least and greatest shares of blasts, such as
          `[0.005, 0.2]`, to measure

          sensitivity. They are spread evenly on a log scale. Default: from 0.2, at
          which AML is

          diagnosed, to 0.95.'
        title: Blasts
      batch_shift:
        default: 0.0
        description: If above 0, every other subject is in a second batch, whose gains
          differ by this share.
        maximum: 10
        minimum: 0
        title: Batch Shift
        type: number
    title: Simulation
    type: object
  Studies:
    additionalProperties: false
    properties:
      tubes:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: 'The tubes to study, whose features are joined. Default: all.'
        title: Tubes
      repeats:
        anyOf:
        - minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: 'Hold-outs for each variant. Default: `repeats`.'
        title: Repeats
      mise_events:
        default: 10000
        description: The sample size at which density estimators are compared.
        maximum: 200000
        minimum: 200
        title: Mise Events
        type: integer
      mise_replications:
        default: 20
        description: Replications of that comparison.
        minimum: 2
        title: Mise Replications
        type: integer
    title: Studies
    type: object
  Svm:
    additionalProperties: false
    properties:
      kernel:
        default: rbf
        description: Each kernel has its own grid. `forest` is not tuned, and takes
          no `svm` setting.
        enum:
        - rbf
        - linear
        - polynomial
        - sigmoid
        title: Kernel
        type: string
      folds:
        default: 20
        description: The most folds in tuning.
        minimum: 2
        title: Folds
        type: integer
      costs:
        anyOf:
        - items:
            exclusiveMinimum: 0
            type: number
          minItems: 1
          type: array
        - type: 'null'
        default: null
        description: 'The values of C to try. Default: the kernel''s.'
        title: Costs
      gammas:
        anyOf:
        - items:
            exclusiveMinimum: 0
            type: number
          minItems: 1
          type: array
        - type: 'null'
        default: null
        description: 'The values of γ to try. Default: the kernel''s.'
        title: Gammas
    title: Svm
    type: object
  Thesis:
    additionalProperties: false
    properties:
      in_all:
        default: false
        description: Make the thesis's figures as part of the default target.
        title: In All
        type: boolean
      aml_release:
        default: false
        description: 'The cohort is the FlowCAP-II AML release: compare with the published
          values, and score

          FlowCAP''s own split.'
        title: Aml Release
        type: boolean
      splitter_events:
        default: 40000
        description: 'Figure 1: events.'
        maximum: 200000
        minimum: 100
        title: Splitter Events
        type: integer
      mise_sizes:
        default:
        - 1000
        - 2500
        - 5000
        - 10000
        - 20000
        - 40000
        description: 'Figure 2: sample sizes.'
        items:
          type: integer
        minItems: 1
        title: Mise Sizes
        type: array
      mise_replications:
        default: 100
        description: 'Figure 2: replications.'
        minimum: 2
        title: Mise Replications
        type: integer
      neighbourhoods:
        default:
        - 10
        - 25
        - 50
        - 75
        - 100
        - 150
        - 200
        description: 'Figure 3: LOF''s k.'
        items:
          exclusiveMinimum: 0
          type: integer
        minItems: 1
        title: Neighbourhoods
        type: array
      cluster_counts:
        default:
        - 5
        - 10
        - 15
        - 20
        - 25
        - 30
        description: 'Figure 4: k of k-means.'
        items:
          exclusiveMinimum: 0
          type: integer
        minItems: 1
        title: Cluster Counts
        type: array
      sweep_repeats:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: 'Figure 4: hold-outs for each point. Default: `repeats`.'
        title: Sweep Repeats
    title: Thesis
    type: object
  Transforms:
    additionalProperties: false
    properties:
      kind:
        default: auto
        description: '`auto`: logicle on fluorescence and arcsinh on mass channels;
          data that is already

          transformed stays as it is, and so does scatter unless it needs a log-like
          axis. Any other

          kind applies to every chosen channel.'
        enum:
        - auto
        - logicle
        - arcsinh
        - log
        - box-cox
        - none
        title: Kind
        type: string
      input:
        default: auto
        description: The scale of the values in the files. `auto` judges it for each
          channel and file.
        enum:
        - auto
        - linear
        - transformed
        title: Input
        type: string
      top:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: 'Logicle T. Default: the channel''s range, if the events bear
          it out.'
        title: Top
      width:
        anyOf:
        - minimum: 0
          type: number
        - type: 'null'
        default: null
        description: 'Logicle W. Default: from the cohort''s negative values.'
        title: Width
      decades:
        default: 4.5
        description: Logicle M.
        exclusiveMinimum: 0
        maximum: 12
        title: Decades
        type: number
      cofactor:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: 'arcsinh(x / cofactor). Default: 5 on mass channels, else 150.'
        title: Cofactor
      floor:
        default: 1.0
        description: '`log` raises smaller values to this.'
        exclusiveMinimum: 0
        title: Floor
        type: number
      power:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 2
          type: number
        - type: 'null'
        default: null
        description: 'Box-Cox λ. Default: the most likely for the cohort, from 0.1
          to 1.'
        title: Power
      channels:
        additionalProperties:
          $ref: '#/$defs/Scale'
        default: {}
        description: 'Keys of `transform` for single channels, such as `{FS: {kind:
          none}}`.'
        title: Channels
        type: object
    title: Transforms
    type: object
additionalProperties: false
description: Every key of the configuration file.
properties:
  name:
    anyOf:
    - maxLength: 100
      pattern: ^\w[\w .()+'-]*$
      type: string
    - type: 'null'
    default: null
    description: 'Outputs go to `results/<name>/`. Default: the sheet''s name, or
      `demo`.'
    title: Name
  samples:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'The sample sheet: a path, or a name (with wildcards) within `data`.
      Without it, the workflow

      simulates a cohort.'
    title: Samples
  data:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'The folder or zip that holds the sheet''s files. Default: the sheet''s
      folder.'
    title: Data
  outcome:
    anyOf:
    - type: string
    - $ref: '#/$defs/CensoredTime'
    default: condition
    description: 'The column to explain: groups, or numbers such as a dose. For a
      censored time, write

      `{time: COLUMN, event: COLUMN}`.'
    title: Outcome
  reference:
    anyOf:
    - type: string
    - type: boolean
    - type: 'null'
    default: null
    description: Compare each other group with this one. Without it or `positive`,
      every pair is compared.
    title: Reference
  positive:
    anyOf:
    - type: string
    - type: boolean
    - type: 'null'
    default: null
    description: 'Compare this group with all the others together. Beside `reference`,
      it only has the

      classifier tell those two apart.'
    title: Positive
  adjust:
    anyOf:
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: 'The columns that every test allows for, such as `[batch, age]`.
      Default: `batch`, if the

      sheet has it.'
    title: Adjust
  channels:
    anyOf:
    - items:
        type: string
      type: array
    - additionalProperties:
        items:
          type: string
        type: array
      type: object
    - type: 'null'
    default: null
    description: 'Channel or marker names, or such a list for each tube. Default:
      scatter and the

      stained markers, as the files show them to be.'
    title: Channels
  state_markers:
    anyOf:
    - items:
        type: string
      type: array
    - additionalProperties:
        items:
          type: string
        type: array
      type: object
    - type: 'null'
    default: null
    description: 'Markers that are measured, tested and used to classify, but define
      no population, even if

      `channels` names them. Each tube takes those that it has; or give a list for
      each tube.'
    title: State Markers
  aliases:
    additionalProperties:
      items:
        type: string
      type: array
    default: {}
    description: 'Other names of a channel or a marker in some files, such as

      `{FITC-A: [FL1-A], CD303: [BDCA2]}`.'
    title: Aliases
    type: object
  check_markers:
    default: true
    description: 'Refuse a file whose markers differ from its tube''s in more than
      dye, isotope, case and

      punctuation.'
    title: Check Markers
    type: boolean
  dataset:
    anyOf:
    - exclusiveMinimum: 0
      type: integer
    - type: 'null'
    default: null
    description: 'Which data set to read from files that hold several, counting from
      1. A `dataset` column

      in the sheet comes first.'
    title: Dataset
  compensation:
    default: file
    description: '`file` (each file''s own matrix), `none`, or the path of a spillover
      matrix.'
    title: Compensation
    type: string
  controls:
    additionalProperties:
      type: string
    default: {}
    description: 'Each channel''s single-stain file, and optionally one called `unstained`.
      The spillover

      matrix is then computed from them.'
    title: Controls
    type: object
  transform:
    $ref: '#/$defs/Transforms'
    default:
      kind: auto
      input: auto
      top: null
      width: null
      decades: 4.5
      cofactor: null
      floor: 1.0
      power: null
      channels: {}
  clean_acquisition:
    default: true
    description: 'Remove clogs, bursts, and stretches of a file in which a channel
      drifts or goes dark. Turn

      it off where cells are meant to change during a measurement, as in calcium flux.'
    title: Clean Acquisition
    type: boolean
  drop_saturated:
    anyOf:
    - type: boolean
    - items:
        type: string
      type: array
    default: false
    description: 'Drop events at 1023/1024 of a detector''s range or above: in any
      chosen channel, or in those

      listed.'
    title: Drop Saturated
  gates:
    default: []
    description: Gates applied in turn to every sample.
    items:
      $ref: '#/$defs/Gate'
    title: Gates
    type: array
  normalisation:
    default: auto
    description: '`batches` aligns the sheet''s batches, population by population,
      through the control samples

      or else the samples themselves. `auto` is that if the sheet marks controls,
      and otherwise

      `none`. `scaling` and `landmarks` align each sample with the cohort, channel
      by channel.'
    enum:
    - auto
    - none
    - batches
    - scaling
    - landmarks
    title: Normalisation
    type: string
  events_per_sample:
    anyOf:
    - minimum: 2
      type: integer
    - type: 'null'
    default: null
    description: Keep this many events of each sample, drawn at random. A smaller
      sample keeps all.
    title: Events Per Sample
  exclude_empty:
    default: false
    description: Leave out samples that have no usable event, where otherwise the
      run stops.
    title: Exclude Empty
    type: boolean
  seed:
    default: 1
    description: Seeds every random choice.
    exclusiveMaximum: 4294967296
    minimum: 0
    title: Seed
    type: integer
  lof_k:
    default: 100
    description: The local outlier factor's neighbourhood size.
    maximum: 2000
    minimum: 1
    title: Lof K
    type: integer
  lof_cutoff:
    default: 1.0
    description: '`events: lof` keeps the events that score at most this.'
    exclusiveMinimum: 0
    title: Lof Cutoff
    type: number
  random_share:
    default: 0.2
    description: '`events: random` keeps this share of each sample.'
    exclusiveMinimum: 0
    maximum: 1
    title: Random Share
    type: number
  max_fit_events:
    default: 3000000
    description: 'A tube''s clusters are fitted on at most this many events, and most
      methods need fewer.

      Features count all events.'
    maximum: 100000000
    minimum: 100
    title: Max Fit Events
    type: integer
  methods:
    default:
    - levelset
    - forest
    - moments
    description: Any of forest, levelset, kmeans, gmm, lstc, moments. The default
      gains the thesis's `kmeans` and `lstc` if either has settings of its own, or
      under `thesis.in_all`.
    items:
      type: string
    minItems: 1
    title: Methods
    type: array
  repeats:
    default: 100
    description: The number of half splits.
    maximum: 100000
    minimum: 1
    title: Repeats
    type: integer
  svm:
    $ref: '#/$defs/Svm'
    default:
      kernel: rbf
      folds: 20
      costs: null
      gammas: null
  classifier:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'The method of the model and of the headline score. Default: the
      first of forest, levelset, kmeans, gmm, lstc, moments that is in `methods`.'
    title: Classifier
  populations:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'The method whose clusters are reported. Default: the first of levelset,
      kmeans, gmm, lstc that is in `methods`, or else levelset.'
    title: Populations
  population_names:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: An edited copy of a run's `tables/population_names.csv`. Equal names
      merge.
    title: Population Names
  divide:
    anyOf:
    - items:
        type: string
      type: array
    - additionalProperties:
        anyOf:
        - type: string
        - type: 'null'
      type: object
    default: []
    description: 'The names of populations to cut in two, valley or none. To choose
      the marker, write

      `{NAME: MARKER}`, or `{NAME: MARKER > 2.5}` with its threshold.'
    title: Divide
  populations_from:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: An earlier run's `model.npz`. Files are read as they were then, and
      get its populations.
    title: Populations From
  stability_repeats:
    default: 3
    description: 'How often the populations are sought again, with another seed and
      without a tenth of the

      subjects, to measure their stability.'
    maximum: 100
    minimum: 0
    title: Stability Repeats
    type: integer
  forest:
    $ref: '#/$defs/ForestOptions'
    default:
      events: all
      gates: 4000
  levelset:
    $ref: '#/$defs/LevelSetOptions'
    default:
      events: all
      significance: null
      populations: null
  kmeans:
    $ref: '#/$defs/KMeansOptions'
    default:
      events: lof
      k: 25
      choose_k: fixed
      form: euclidean
      fuzziness: 1.25
  gmm:
    $ref: '#/$defs/GmmOptions'
    default:
      events: lof
      components:
      - 1
      - 2
      - 3
      - 4
      - 6
      - 8
      - 12
      - 16
      - 24
      shapes:
      - full
      - tied
      - diag
      - spherical
      threshold: 0.0
  lstc:
    $ref: '#/$defs/LstcOptions'
    default:
      events: lof
      minobs: null
      splitter: nelder-mead
      itermax: 800
      criterion: loglik
      min_gain: 0.0
      bandwidth: thesis
      bandwidth_factor: 1.0
      count_all: true
  moments:
    $ref: '#/$defs/OnAllEvents'
    default:
      events: all
  calibration:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'Pin the calibration to a copy of an earlier `calibration.json`,
      so that adding a subject

      repeats no work on the others.'
    title: Calibration
  batch_size:
    default: 128
    description: The most files in one job. It changes no result.
    exclusiveMinimum: 0
    title: Batch Size
    type: integer
  export:
    $ref: '#/$defs/Export'
    default:
      fcs: false
      gatingml: false
  thesis:
    $ref: '#/$defs/Thesis'
    default:
      in_all: false
      aml_release: false
      splitter_events: 40000
      mise_sizes:
      - 1000
      - 2500
      - 5000
      - 10000
      - 20000
      - 40000
      mise_replications: 100
      neighbourhoods:
      - 10
      - 25
      - 50
      - 75
      - 100
      - 150
      - 200
      cluster_counts:
      - 5
      - 10
      - 15
      - 20
      - 25
      - 30
      sweep_repeats: null
  studies:
    $ref: '#/$defs/Studies'
    default:
      tubes: null
      repeats: null
      mise_events: 10000
      mise_replications: 20
  simulation:
    $ref: '#/$defs/Simulation'
    default:
      subjects: 359
      events: 30000
      tubes:
      - '1'
      - '2'
      - '3'
      - '4'
      - '5'
      - '6'
      - '7'
      - '8'
      blasts: null
      batch_shift: 0.0
  demo:
    additionalProperties: true
    default: {}
    description: 'Other defaults for a run with no sheet, from `config/config.yaml`:
      96 subjects of 3,000

      events, and smaller experiments.'
    title: Demo
    type: object
title: Settings
type: object
