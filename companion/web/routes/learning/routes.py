"""The host's page and routes for teaching the recogniser one set of pieces."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from zipfile import ZipFile, ZipInfo

from flask import Blueprint, Response, jsonify, render_template, request, send_file
from werkzeug.exceptions import NotFound

from calibration.setup import Setup, load_setup
from companion.service.cameras.camera import running_camera
from companion.service.learning import corrections
from companion.service.learning.learner import learner
from companion.web.http import access
from companion.web.http.acting import saved
from companion.web.http.fields import Fields
from companion.web.services import services
from koan.errors import InputError
from koan.geometry import derive
from koan.serial import koan_to_json
from koan.words import CLASSIC_COLOURS, Colour, parse_colours
from vision.adaptation import guide
from vision.adaptation.refit import FEWEST_EXAMPLES, Refit
from vision.pictures import Picture, decode_picture
from vision.pipeline.decode import Description
from vision.pipeline.fit import coloured, template

blueprint = Blueprint("learning", __name__)
_API = "/api/host/learn"
# Long enough to lay out one step, during which nothing on the table is logged to a game.
_PAUSE_S = 180


@blueprint.before_request
def _only_the_host() -> None:
    if request.endpoint != "learning.page":
        access.require_host()


@blueprint.after_app_request
def _follow_erasures(response: Response) -> Response:
    """What the host or a teacher deletes must not live on as an example."""
    action = request.path.rpartition("/")[2]
    if request.method == "POST" and response.status_code == 200 and action.startswith(("delete", "erase")):
        learner().prune()
    return response


def _scores(outcome: Refit) -> dict[str, Any]:
    return {"held_aside": outcome.axes, "right_before": outcome.before.right, "right_after": outcome.after.right}


def _status() -> dict[str, Any]:
    names, learnt, fault = learner().usable(), None, None
    try:
        learnt = learner().folder.learnt()
    except InputError as error:
        fault = str(error)
    return {
        "examples": len(names),
        "corrections": sum(corrections.table_of(name) is not None for name in names),
        "fewest": FEWEST_EXAMPLES,
        "learnt": _scores(learnt.outcome) if learnt else None,
        "fault": fault,
    }


def _colours(given: Sequence[str]) -> tuple[Colour, ...]:
    return parse_colours(",".join(given)) if given else CLASSIC_COLOURS


def _shown(thing: Description) -> dict[str, Any]:
    pieces = [f"{size} {colour}" for size, colour in zip(thing.shape.sizes, thing.colours, strict=True)]
    return {
        "koan": koan_to_json(derive(coloured(template(thing.shape), thing.colours).solids)),
        "text": (" over " if thing.shape.hides else " on ").join(pieces),
    }


@blueprint.get("/host/learn")
def page() -> str:
    if not services().store.is_host(access.device()):
        return render_template("host/sign_in.html")
    colours, number = _colours(request.args.getlist("colour")), request.args.get("step", 0, int)
    steps, camera = guide.steps(colours), running_camera()
    step = steps[number - 1] if 1 <= number <= len(steps) else None
    if camera:
        camera.pause(_PAUSE_S if step else 0)
    examples = learner().folder.examples() if step and "found" in request.args else {}
    found = {name: examples[name] for name in learner().laid_out(number) if name in examples}
    return render_template(
        "learning/page.html",
        status=_status(),
        colours=colours,
        number=number,
        count=len(steps),
        step=step,
        things=[_shown(thing) for thing in step.things] if step else [],
        found={name: _shown(guide.thing_in(example))["text"] for name, example in found.items()},
        has_camera=camera is not None,
        needs_set_up=bool(camera and not camera.setup),
    )


@blueprint.get(_API)
def status() -> Response:
    return jsonify(_status())


def _setup() -> Setup:
    if given := request.files.get("calibration"):
        return Setup.parse(given.read())
    camera = running_camera()
    if not (setup := camera.setup if camera else load_setup(services().store.folder)):
        raise InputError("Learning needs a calibrated camera; set up the camera first, or give a calibration file.")
    return setup


@contextmanager
def _picture_in_turn() -> Iterator[Picture]:
    """An upload is decoded within the turn to read. The camera is asked before it, since it may be waiting for one."""
    if file := request.files.get("picture"):
        with services().reading.turn():
            yield decode_picture(file.read())
    elif camera := running_camera():
        picture = camera.picture(still=True)
        with services().reading.turn():
            yield picture
    else:
        raise InputError("This server has no camera; choose a picture of the table, and send it as “picture”.")


@blueprint.post(f"{_API}/look")
def look() -> Response:
    fields = Fields.posted()
    colours = _colours([text] if (text := fields.optional("colours")) else [])
    steps, number = guide.steps(colours), str(fields.raw("step"))
    if number not in map(str, range(1, len(steps) + 1)):
        raise InputError(f"Make step a whole number from 1 to {len(steps)}.")
    access.count_work()
    step, setup = steps[int(number) - 1], _setup()
    with _picture_in_turn() as picture:
        balanced = replace(picture, rgb=setup.balanced(picture.rgb))
        found = guide.examples_of(step, learner().reader, balanced, setup.camera, colours, setup.ignores)
    learner().lay_out(int(number), found)
    return jsonify(examples=learner().laid_out(int(number)))


@blueprint.get(f"{_API}/examples/<name>.jpg")
def photo(name: str) -> Response:
    if name not in learner().folder.names() or corrections.table_of(name):
        raise NotFound("There is no such example; reload the page.")
    return Response((learner().folder.examples_path / f"{name}.jpg").read_bytes(), mimetype="image/jpeg")


@blueprint.post(f"{_API}/remove")
def remove() -> Response:
    learner().folder.remove(Fields.posted().text("name"))
    return saved()


@blueprint.post(f"{_API}/refit")
def refit() -> Response:
    access.count_work()
    outcome = learner().learn()
    return jsonify(kept=outcome.is_better, **_scores(outcome))


@blueprint.post(f"{_API}/reset")
def reset() -> Response:
    learner().reset()
    return saved()


@blueprint.get(f"{_API}/examples.zip")
def export() -> Response:
    examples, content = learner().examples(), io.BytesIO()
    if not examples:
        raise NotFound("There are no examples yet; lay out your pieces, or finish a round in which you corrected some.")
    with ZipFile(content, "w") as archive:
        # A correction's own name holds its table's join code.
        for number, example in enumerate(examples.values(), 1):
            for name, data in example.files(f"{number:03}").items():
                archive.writestr(ZipInfo(f"zendo-examples/{name}"), data)
    content.seek(0)
    return send_file(content, "application/zip", as_attachment=True, download_name="zendo-examples.zip")
