"""Writes OpenCV's own results for two of the inputs, which the tests compare with. Run it in this folder."""

import json
from pathlib import Path

import cv2

ORDERS = {
    "rggb": cv2.COLOR_BayerRGGB2BGR,
    "grbg": cv2.COLOR_BayerGRBG2BGR,
    "gbrg": cv2.COLOR_BayerGBRG2BGR,
    "bggr": cv2.COLOR_BayerBGGR2BGR,
}


def main() -> None:
    gray = cv2.cvtColor(cv2.imread("../inputs/colour.png"), cv2.COLOR_BGR2GRAY)
    cv2.imwrite("gray.png", gray)
    cv2.imwrite("canny.png", cv2.Canny(gray, 50, 150))
    for order, code in ORDERS.items():
        cv2.imwrite(f"{order}.png", cv2.cvtColor(gray, code))
    corners = cv2.goodFeaturesToTrack(gray, 200, 0.01, 10)
    _, frame = cv2.VideoCapture("../inputs/limited.mp4").read()
    figures = {
        "version": cv2.__version__,
        "corners": corners.reshape(-1, 2).astype(int).tolist(),
        "movie_edges": cv2.countNonZero(cv2.Canny(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), 50, 150)),
    }
    Path("figures.json").write_text(json.dumps(figures) + "\n")


if __name__ == "__main__":
    main()
