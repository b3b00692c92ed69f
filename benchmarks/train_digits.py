"""Train a small CNN on scikit-learn's handwritten digits, and save checkpoints along the way.

python benchmarks/train_digits.py run
stablenets fit run/*.pt --figure alpha_by_step.png
"""

import sys
from pathlib import Path

import torch
from sklearn.datasets import load_digits
from torch import nn

SAVED_STEPS = (0, 100, 250, 500, 1000, 1500, 2000, 2500, 3000)
TRAINING_IMAGES = 1500


def main(folder):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    pixels, digits = load_digits(return_X_y=True)
    images, labels = torch.tensor(pixels / 16).float().view(-1, 1, 8, 8), torch.tensor(digits)
    model = nn.Sequential(
        *(nn.Conv2d(1, 32, 3), nn.BatchNorm2d(32), nn.ReLU()),
        *(nn.Conv2d(32, 64, 3), nn.BatchNorm2d(64), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
        *(nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 10)),
    )
    optimiser = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9, weight_decay=2e-3)
    folder.mkdir(exist_ok=True)
    for step in range(SAVED_STEPS[-1] + 1):
        if step in SAVED_STEPS:
            state = {"model": model.state_dict(), "optimizer": optimiser.state_dict()}
            torch.save(state | {"step": step}, folder / f"step{step}.pt")
        batch = torch.randint(TRAINING_IMAGES, (32,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        optimiser.step()
    right = model.eval()(images[TRAINING_IMAGES:]).argmax(1) == labels[TRAINING_IMAGES:]
    print(f"{right.float().mean():.1%} of the held-out digits are right.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
