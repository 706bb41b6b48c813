"""Whether a watching camera is out of focus."""

import cv2
import numpy as np

from vision.networks.encoding import CROP_PX, CROP_PX_PER_MM
from vision.pictures import Picture
from vision.pipeline.doubt.quality import MAX_BLUR_MM, blur_mm
from vision.table import Table

_MOST_KOANS = 3


def are_blurred(picture: Picture, table: Table) -> bool:
    """Whether none of a few koans that were read in a picture is sharp. A bare table could not tell."""
    blurs_mm = []
    for seen in table.koans[:_MOST_KOANS]:
        centre_mm = (seen.reading.koan.solids or ())[0].centre
        zoom = CROP_PX_PER_MM / table.camera.px_per_mm(centre_mm)
        warp = np.column_stack([np.eye(2) * zoom, CROP_PX / 2 - zoom * table.camera.project(centre_mm)])
        crop = cv2.warpAffine(picture.rgb, warp, (CROP_PX, CROP_PX), borderMode=cv2.BORDER_REPLICATE)
        blurs_mm.append(blur_mm(np.asarray(crop, np.uint8)))
    return min(blurs_mm, default=0.0) > MAX_BLUR_MM
