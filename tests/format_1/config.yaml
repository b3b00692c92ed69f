alphas:
- 1.5
depths:
- 2
inputs: x.npy
models:
- model.npz
samples: 200
spectral_points: 20
validation_alphas:
- 1.5
validation_repeats: 4
validation_sizes:
- 100
width: 8
