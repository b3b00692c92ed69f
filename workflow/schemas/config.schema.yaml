# Types and limits of the settings. Their meanings and defaults are in config.yaml.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  seed: {type: integer, minimum: 0}
  outdir: {type: string, minLength: 1}
  reference: {type: [string, "null"]}
  max_cpu_hours: {type: number, exclusiveMinimum: 0}

  figure_width: {type: number, minimum: 3, maximum: 20}
  figure_font: {type: string, minLength: 1}
  figure_formats:
    {type: array, minItems: 1, uniqueItems: true, items: {type: string, enum: [pdf, png, svg]}}

  alphas: &alphas
    {type: array, minItems: 1, maxItems: 24, uniqueItems: true,
     items: {type: number, minimum: 0.1, maximum: 2}}
  depths:
    {type: array, minItems: 1, maxItems: 24, uniqueItems: true,
     items: {type: integer, minimum: 1, maximum: 1000}}
  width:
    {type: [integer, array], minimum: 1, maximum: 100000,
     items: {type: integer, minimum: 1, maximum: 100000}}
  inputs:
    description: give rows of numbers, such as [[-0.5], [1]], or the path of a table or an array
    type: [array, string]
    minItems: 1
    items: {type: array, minItems: 1, items: {type: number}}
  pair: {type: array, minItems: 2, maxItems: 2, items: {type: integer, minimum: 0}}
  activation: {type: string}
  sigma_w: {type: number, minimum: 0}
  sigma_b: {type: number, minimum: 0}
  fan_in: {type: boolean}
  weights: {type: string, enum: [stable, student, pareto]}
  layers: {type: [array, string, "null"]}
  log_scaling: {type: boolean}
  samples: {type: integer, minimum: 100, maximum: 10000000}
  shard_size:
    {type: [integer, string], minimum: 1, pattern: ^auto$, description: give a number or auto}
  spectral_method: {type: string, enum: [mc, qmc, quadrature]}
  spectral_points: {type: integer, minimum: 1}
  contour_levels:
    {type: array, minItems: 1, maxItems: 12, uniqueItems: true,
     items: {type: number, minimum: 0.01, maximum: 0.99}}

  models:
    type: array
    minItems: 1
    maxItems: 24
    items:
      type: [string, object]
      minLength: 1
      additionalProperties: false
      required: [source]
      properties:
        name: {type: string, minLength: 1}
        source: {type: string, minLength: 1}
        revision: {type: [string, "null"]}
  strict: {type: boolean}
  tensors: {type: array, items: {type: string}}
  tensor_order: {type: array, items: {type: string}}
  figure3_model: {type: [string, "null"]}
  figure3_layers:
    {type: [integer, array], minimum: 1, maximum: 48, minItems: 1, items: {type: string}}
  validation_alphas:
    {type: array, minItems: 1, uniqueItems: true, items: {type: number, minimum: 0.2, maximum: 2}}
  validation_sizes:
    {type: array, minItems: 1, uniqueItems: true,
     items: {type: integer, minimum: 30, maximum: 10000000}}
  validation_repeats: {type: integer, minimum: 2, maximum: 100000}

  data: {type: [string, "null"]}
  target: {type: [string, "null"]}
  new_data: {type: [string, "null"]}
  prediction_folds: {type: integer, minimum: 2, maximum: 100}

  study_widths:
    {type: array, minItems: 1, maxItems: 24, uniqueItems: true,
     items: {type: integer, minimum: 1, maximum: 100000}}
  study_networks: {type: integer, minimum: 100, maximum: 10000000}
  study_points:
    {type: array, minItems: 1, maxItems: 24, uniqueItems: true,
     items: {type: integer, minimum: 1, maximum: 1048576}}
  study_repeats: {type: integer, minimum: 2, maximum: 10000}
  study_depth: {type: integer, minimum: 2, maximum: 1000}
  map_alphas: *alphas
  map_sigmas:
    {type: array, minItems: 1, maxItems: 100, uniqueItems: true, items: {type: number, minimum: 0}}
  path_inputs: {type: integer, minimum: 2, maximum: 10000}
  study_channels:
    {type: array, minItems: 1, maxItems: 24, uniqueItems: true,
     items: {type: integer, minimum: 1, maximum: 1024}}
  study_cnns: {type: integer, minimum: 100, maximum: 1000000}
