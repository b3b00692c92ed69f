# What `verify` compares. For each table: the columns that name a row, and tolerances by column, of
# which the first that matches applies. A number passes within
#     absolute + relative × |reference| + share × (the reference's column `of`).
# Text must be equal. docs/accuracy.md says how the tolerances were checked. `since_format_1` names
# what is defined otherwise than in release 0.1, and so is not compared with a reference of that.
agreement:
  keys: [alpha, depth, projection]
  tolerances:
    ks_network_*: {absolute: 3.0e-4}
    ks_limit_*: {absolute: 3.0e-4}
    median_network: {relative: 3.0e-3}
    median_limit: {relative: 3.0e-3}
    "*_accurate": {relative: 2.0e-4}
    "*": {relative: 1.0e-9}
weight_fits:
  keys: [model, tensor]
  ignored: [note]
  since_format_1: {columns: [sound, status]}
  tolerances:
    alpha: {absolute: 1.0e-5}
    alpha_rescaled: {absolute: 1.0e-4}
    hill_index*: {relative: 1.0e-3}
    dead_*: {absolute: 1.0e-9}
    alpha_[lh]*: {absolute: 1.0e-4}
    beta: {absolute: 1.0e-6, share: 1.0e-3, of: beta_se}
    loc: {relative: 1.0e-4, share: 1.0e-4, of: scale}
    loc_s0: {share: 1.0e-4, of: scale}
    scale: {relative: 1.0e-4}
    loglik_*: {absolute: 1.0e-3, relative: 1.0e-8}
    ks_*: {absolute: 1.0e-5}
    student_df: {relative: 1.0e-2}
    "*_se": {relative: 1.0e-2}
    expected_beyond: {absolute: 1.0e-6, relative: 1.0e-2}
    "*": {}
alpha_trends:
  keys: [model, kind, fits]
  since_format_1: {rows: fits == "sound"}
  tolerances:
    rank_correlation_rescaled: {absolute: 1.0e-2}
    "*": {absolute: 1.0e-4}
fit_validation:
  keys: [alpha, n]
  tolerances:
    "*": {absolute: 1.0e-4, relative: 1.0e-3}
