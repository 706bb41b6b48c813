import io
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from calibration.camera import Camera
from companion.service.photos.cropped_koans import crop_koans
from koan.drawing import draw_svg
from koan.drawing.projection import OBLIQUE_DEG, View
from koan.geometry import derive
from koan.posing.builders import beside
from koan.serial import koan_to_json
from tests.service.cameras.tabletop import flat, up
from tests.service.photos.masters import Master
from tests.web.scripted import seen
from vision.annotate import annotate
from vision.pictures import Picture
from vision.table import Table, outline_px

INKS = {"red": (255, 0, 0), "blue": (0, 0, 255), "green": (0, 255, 0)}


def painted(solids, camera):
    rgb = np.full((*camera.size_px[::-1], 3), 160, np.uint8)
    for solid in sorted(solids, key=lambda each: -math.dist(each.centre, camera.eye_mm)):
        cv2.fillPoly(rgb, [cv2.convexHull(camera.project(solid.vertices).round().astype(np.int32))], INKS[solid.colour])
    return rgb


def seen_by(camera, solids, **options):
    return replace(seen(solids, **options), box_px=outline_px(solids, camera))


def share_of(rgb, colour):
    return (abs(rgb.astype(int) - INKS[colour]).max(2) < 110).mean()


@pytest.mark.parametrize("eye_mm", [(0, -20, 600), (0, -450, 300)], ids=["from above", "from a seat"])
@pytest.mark.parametrize("degrees", [0, 90, 200, 270])
@pytest.mark.parametrize("neighbour", ["koan", "supply", "beside"])
def test_a_photo_shows_nothing_of_a_neighbour_6_mm_away(eye_mm, degrees, neighbour):
    camera = Camera.looking_at((0, 0, 0), eye_mm, 3.0, (640, 480))
    own = [up("r3", -20, -15), flat("r2", 15, 20, 30)]
    other = beside([up("b3", 0, 0)], own, math.radians(degrees), 6)
    rgb, koan = painted([*own, *other], camera), seen_by(camera, own)
    beyond = [seen_by(camera, other, supply=neighbour == "supply")]
    arguments = ([koan], camera, True, (), beyond) if neighbour == "beside" else ([koan, *beyond], camera, True)
    shown = []
    for cropped in (crop_koans(Picture(rgb), *arguments), crop_koans(Picture(rgb), [koan], camera, True)):
        shown.append(np.asarray(Image.open(io.BytesIO(cropped.photos[cropped.sightings[0].photo]))))
    assert share_of(shown[1], "blue") > 0.002
    assert share_of(shown[0], "blue") < 0.05 * share_of(shown[1], "blue") + 0.001
    assert share_of(shown[0], "red") > 0.97 * share_of(shown[1], "red")


@pytest.mark.parametrize(
    ("eye_mm", "roll_deg"),
    [((0, -400, 300), 0), ((400, 0, 300), 0), ((-250, 300, 200), 0), ((0, -1, 600), 90), ((0, -60, 600), 180)],
)
def test_a_drawing_has_its_pieces_where_the_photo_has_them(eye_mm, roll_deg):
    camera = Camera.looking_at((0, 0, 0), eye_mm, 3.0, (640, 480), math.radians(roll_deg))
    solids = [up("r1", 0, 0), up("b1", 40, 10), up("g1", -10, 35)]
    [koan] = crop_koans(Picture(painted(solids, camera)), [seen_by(camera, solids)], camera, False).sightings
    bases = np.array([solid.base for solid in solids])
    for elevation_deg in (OBLIQUE_DEG, 90):
        drawn, pictured = View(koan.facts.bearing_deg, elevation_deg)(bases), camera.project(bases)
        assert (drawn.argsort(0) == pictured.argsort(0)).all()


def test_the_side_of_a_drawing_lasts_through_an_edit_and_into_the_log(app):
    master, solids = Master.of(app), [up("r1", 0, 0), up("b3", 0, 25)]
    [draft] = master.sees(seen(solids))
    master.do("build", koan=draft["id"], facts=koan_to_json(derive(solids[::-1])))
    master.do("mark", koan=draft["id"], stone="white")
    koan = master.sighting(draft).reading.koan
    assert draw_svg(koan, bearing_deg=0) != draw_svg(koan)
    assert master.get(f"{master.api}/koans/{draft['id']}/drawing").text == draw_svg(koan, bearing_deg=0, numbered=False)


@pytest.mark.parametrize(("pitch_mm", "has_strip"), [(130, False), (54, True)], ids=["roomy", "crowded"])
def test_nothing_is_written_on_a_piece(pitch_mm, has_strip):
    camera = Camera.looking_at((0, 0, 0), (0, -200, 600), 3.6, (1400, 900))
    places = [(x, y) for x in range(-165, 166, pitch_mm) for y in range(-110, 111, pitch_mm)]
    koans = [[up("r3", x - 14, y), flat("g2", x + 14, y - 14, 90), up("b2", x - 12, y + 25)] for x, y in places]
    rgb = painted([solid for koan in koans for solid in koan], camera)
    drawn = annotate(Picture(rgb), Table(tuple(seen_by(camera, koan) for koan in koans), camera, True))
    darkened = drawn[:900].max(2) < 70
    assert (len(drawn) > 900) == has_strip
    assert darkened.mean() > 0.02
    assert not (darkened & (rgb.max(2) == 255)).any()
