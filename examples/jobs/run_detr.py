"""Runs the network of facebook/detr-resnet-50 between the two steps of pten_detect."""

import argparse
from pathlib import Path

import numpy as np
import torch
from transformers import DetrForObjectDetection

MODEL = "facebook/detr-resnet-50"


def run(folder: Path, name: str = MODEL) -> None:
    pixels = torch.from_numpy(np.load(folder / "pixel_values.npy"))
    model = DetrForObjectDetection.from_pretrained(name)
    with torch.no_grad():
        outputs = model(pixel_values=pixels)
    np.save(folder / "logits.npy", outputs.logits.numpy())
    np.save(folder / "pred_boxes.npy", outputs.pred_boxes.numpy())
    names = (f"{label}\n" for _, label in sorted(model.config.id2label.items()))
    (folder / "names.txt").write_text("".join(names), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=MODEL, help="a name on the hub, or a folder")
    options = parser.parse_args()
    run(options.folder, options.model)
