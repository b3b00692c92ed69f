# Every setting of the pipeline. The defaults are the paper's. See docs/configuration.md.

seed: 0  # determines every random number
outdir: results  # where everything is written
reference: null  # the outdir of a run for `verify` to compare with; null means ours
max_cpu_hours: 100  # a run whose estimate is longer than this is refused

# All figures
figure_width: 7.2  # in inches; text is 8 pt at that width
figure_font: DejaVu Sans  # any installed font family
figure_formats: [pdf, png]  # any of pdf, png and svg

# Figure 1 and the studies
alphas: [0.5, 1, 1.5, 2]  # stability indices in (0, 2], one column each
depths: [2, 10]  # layers, one row each; depth 2 is one hidden layer
width: 300  # units or channels per hidden layer; or a list, with one for each
inputs: [[-0.5], [1.0]]  # k inputs of dimension I, as a list or the path of a table or array
pair: [0, 1]  # the two inputs that are compared, counted from 0
activation: tanh  # tanh, erf, sigmoid, relu, leaky_relu, gelu, silu, identity, or file.py:name
sigma_w: 1  # scale of the weights
sigma_b: 1  # scale of the biases
fan_in: false  # true divides the first layer by I^(1/α), as images and real data need
weights: stable  # the law of the hidden weights: stable, student or pareto
layers: null  # for the five keys above and depths: "Conv(3), tanh, Flatten, Dense", for example
log_scaling: true  # false scales finite ReLU networks by n^(−1/α), although they then have no limit
samples: 100000  # draws from the network, and from the limit
shard_size: auto  # networks per sampling job, or auto; never changes a result
spectral_method: mc  # the recursion behind Figure 1: mc, qmc or quadrature
spectral_points: 1000  # M, the points per layer of mc and qmc
contour_levels: [0.25, 0.5, 0.75, 0.9]  # the probabilities that the contours enclose

# Figures 2 and 3
models:  # hub names, paths, patterns such as run/*.pt, or mappings with name, source and revision
  - name: VGG-16
    source: timm/vgg16.tv_in1k
    revision: b8d8aa2dd860af9233c8c67385a8097fd6c35d3f
  - name: ResNet-50
    source: timm/resnet50.tv_in1k
    revision: 78f3ecfdb38e06d9b8397f662e7ab8fee96026fa
  - name: ResNet-101
    source: timm/resnet101.tv_in1k
strict: false  # true makes an unreachable model an error
tensors: []  # fit only the tensors that match one of these glob patterns; empty means all
tensor_order: []  # glob patterns in forward order; empty means the order is inferred
figure3_model: null  # the name of the model in Figure 3; null means the first
figure3_layers: 3  # that many weight tensors from the input on, or a list of glob patterns
validation_alphas: [0.5, 1, 1.5, 1.7, 1.9, 2]  # true α of the synthetic fits
validation_sizes: [100, 1000, 10000]  # values per synthetic fit
validation_repeats: 100  # synthetic fits per α and size

# The target `predict`
data: null  # the path of a table; null means the concrete set that ships with stablenets
target: null  # the name of the column to predict; null means the last
new_data: null  # the path of a table of further rows to predict
prediction_folds: 5  # of the cross-validation

# The studies alone
study_widths: [4, 8, 16, 32, 64, 128, 256, 512, 1024]  # n in the width, independence and weights studies
study_networks: 20000  # networks per width there; fewer for the deep, wide ones
study_points: [64, 256, 1024, 4096, 16384]  # M in the points study
study_repeats: 12  # recursions per method and M there
study_depth: 16  # layers in the depth study
map_alphas: [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2]  # rows of the map
map_sigmas: [0.25, 0.5, 0.7, 1, 1.4, 2, 3, 4]  # σ_w: columns of the map
path_inputs: 241  # inputs along each sample path
study_channels: [2, 4, 8, 16, 32, 64]  # channels of the CNN in the channels study
study_cnns: 2000  # CNNs for each number of channels there
