"""Time min/max location beside PyTorch on one NVIDIA GPU: compare_gpu.py PROGRAM.

PROGRAM is what `cargo build --release --bench gpu` makes. Both sides start with the image on the card and
end with the two values, their counts and all of their locations in the host's memory.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

SIZES = [(1920, 1080), (3840, 2160), (7680, 4320)]
OCCURRENCES = 16
ROUNDS = 3


def make_image(width: int, height: int, kind: str) -> np.ndarray:
    """Noise, with each extreme at a few places scattered over it."""
    random = np.random.default_rng(1)
    pixels = random.uniform(1, 254, width * height).astype(np.uint8 if kind == "u8" else np.float32)
    places = random.choice(pixels.size, (2, OCCURRENCES), replace=False)
    pixels[places[0]], pixels[places[1]] = 0, 255
    return pixels.reshape(height, width)


def locate(image: torch.Tensor) -> object:
    low, high = torch.aminmax(image)
    locations = [(image == value).nonzero().cpu() for value in (low, high)]
    return torch.stack((low, high)).cpu(), locations


def median_microseconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(350):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times[50:]) * 1e6


def race(program: str, path: Path, width: int, height: int, kind: str) -> list[float]:
    """Ours and PyTorch's on the card, then both with the upload."""
    host = torch.from_numpy(make_image(width, height, kind))
    host.numpy().tofile(path)
    card = host.cuda()
    rounds = []
    for _ in range(ROUNDS):
        command = [program, str(path), f"{width}x{height}", kind, str(OCCURRENCES)]
        ours = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        if ours["locations"] != [OCCURRENCES] * 2 or ours["adapter"] != torch.cuda.get_device_name():
            raise SystemExit(f"the two sides did not do the same job: {ours}")
        resident = median_microseconds(lambda: locate(card))
        with_upload = median_microseconds(lambda: locate(host.cuda()))
        rounds.append([ours["resident_us"], resident, ours["with_upload_us"], with_upload])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| Image | framescope µs | PyTorch µs | Ratio | With upload: framescope µs | PyTorch µs |")
    print("|" + " --- |" * 6)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("u8", "f32"):
            for width, height in SIZES:
                a, b, c, d = race(sys.argv[1], Path(folder, "image"), width, height, kind)
                cells = f"{a:.0f} | {b:.0f} | {b / a:.1f}x | {c:.0f} | {d:.0f}"
                print(f"| {kind.upper()} {width}x{height} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
