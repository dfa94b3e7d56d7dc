"""The frames that both sides of a comparison run on."""

from pathlib import Path

import cv2
import numpy as np

ASSETS = Path(__file__).resolve().parent.parent / "assets"
FRAMES = 8


def camera_like(photo: str, width: int, height: int) -> np.ndarray:
    """A photograph that drifts, with sensor noise."""
    image = cv2.imread(str(ASSETS / f"{photo}.png"))
    if image is None:
        raise SystemExit(f"there is no photograph named {photo}")
    scene = cv2.resize(image, (width + 2 * FRAMES, height + 2 * FRAMES), interpolation=cv2.INTER_CUBIC)
    random = np.random.default_rng(1)
    views = (scene[shift : shift + height, shift : shift + width] for shift in range(0, 2 * FRAMES, 2))
    noisy = (np.clip(view + random.normal(0, 2, view.shape), 0, 255).astype(np.uint8) for view in views)
    return np.stack([cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_YUY2) for frame in noisy])


class Clip:
    """Raw YUYV frames of a photograph, of noise, or of one grey."""

    def __init__(self, folder: Path, scene: str, size: str = "1920x1080") -> None:
        width, height = map(int, size.split("x"))
        shape = (FRAMES, height, width, 2)
        self.path = folder / f"{scene}-{size}.yuyv"
        self.size = size
        self.pixels = width * height
        self.arguments = [str(self.path), "--format", "yuyv", "--size", size]
        if scene == "noise":
            np.random.default_rng(1).integers(0, 256, shape, np.uint8).tofile(self.path)
        elif scene == "flat":
            np.full(shape, 128, np.uint8).tofile(self.path)
        elif not self.path.exists():
            camera_like(scene, width, height).tofile(self.path)
        self.frames = np.fromfile(self.path, np.uint8).reshape(shape)
