"""Runs the built jobs on the photos that scikit-image ships."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PROGRAMS = Path(__file__).parents[3] / "build/release/examples"


@dataclass
class Job:
    folder: Path

    def photo(self, pixels):
        """As a PNG, since JPEG decoders differ. Gives it as Pillow reads it."""
        Image.fromarray(pixels).save(self.folder / "photo.png", compress_level=1)
        return Image.open(self.folder / "photo.png").convert("RGB")

    def save(self, **tensors):
        for name, tensor in tensors.items():
            np.save(self.folder / f"{name}.npy", np.asarray(tensor))

    def load(self, name):
        return np.load(self.folder / f"{name}.npy")

    def picture(self, name):
        return np.asarray(Image.open(self.folder / f"{name}.png"))

    def start(self, program, *step, source="photo.png"):
        command = [PROGRAMS / f"pten_{program}", *step, self.folder / source, self.folder]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def run(self, program, *step, source="photo.png"):
        ended = self.start(program, *step, source=source)
        assert ended.returncode == 0, ended.stderr


@pytest.fixture
def job(tmp_path):
    folder = tmp_path / "a földer; $HOME"
    folder.mkdir()
    return Job(folder)
