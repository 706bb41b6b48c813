"""The host's page and routes for teaching the recogniser one set of pieces."""

import io
from collections.abc import Sequence
from typing import Any
from zipfile import ZipFile, ZipInfo

from flask import Response, jsonify, render_template, request, send_file
from werkzeug.exceptions import NotFound

from calibration.setup import Setup, load_setup
from companion.service.cameras.camera import CameraService
from companion.service.cameras.collection import MAIN, Camera
from companion.service.fields import OptionalText, RequestBody, Text, Unparsed
from companion.service.learning import corrections
from companion.service.learning.learner import Learner
from companion.web.http import access
from companion.web.http.bodies import OptionalFile
from companion.web.http.context import services
from companion.web.routes.camera.listing import chosen_camera
from companion.web.routing import Routes
from koan.errors import InputError
from koan.geometry import derive
from koan.serial import koan_to_json
from koan.words import CLASSIC_COLOURS, Colour, parse_colours
from vision.adaptation import guide
from vision.adaptation.refit import FEWEST_EXAMPLES, Refit
from vision.pictures import Picture
from vision.pipeline.decode import Description
from vision.pipeline.fit import coloured, template

blueprint = Routes("learning", __name__)
_API = "/api/host/learn"
# Long enough to lay out one step, during which nothing on the table is logged to a game.
_PAUSE_S = 180


def _chosen() -> Camera | None:
    """The camera that the address names, or else the main one, whose learnt set is also that of photos."""
    camera = chosen_camera()
    return camera if camera and (camera.id == MAIN or request.args.get("camera")) else None


def _camera() -> CameraService | None:
    return camera.service if (camera := _chosen()) else None


def _learner() -> Learner:
    return camera.learner if (camera := _chosen()) else services().learner


def _scores(outcome: Refit) -> dict[str, Any]:
    return {"held_aside": outcome.axes, "right_before": outcome.before.right, "right_after": outcome.after.right}


def _status() -> dict[str, Any]:
    names = _learner().usable()
    learnt = None
    fault = None
    try:
        learnt = _learner().folder.learnt()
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


def _table_in_play() -> str | None:
    """The name of the table whose round has koans under the camera, if there is one."""
    camera = _camera()
    table = camera.assignment.table if camera else None
    if not table or table.snapshot.game.round.over or not table.snapshot.game.round.on_table:
        return None
    return table.snapshot.record.name or table.code


@blueprint.get("/host/learn")
def page() -> str:
    """Learn my set."""
    colours = _colours(request.args.getlist("colour"))
    number = request.args.get("step", 0, int)
    steps = guide.steps(colours)
    camera = _camera()
    step = steps[number - 1] if 1 <= number <= len(steps) else None
    if camera:
        camera.pause(_PAUSE_S if step else 0)
    examples = _learner().folder.examples() if step and "found" in request.args else {}
    found = {name: examples[name] for name in _learner().laid_out(number) if name in examples}
    return render_template(
        "learning/page.html",
        status=_status(),
        colours=colours,
        number=number,
        step_count=len(steps),
        step=step,
        things=[_shown(thing) for thing in step.things] if step else [],
        found={name: _shown(guide.thing_in(example))["text"] for name, example in found.items()},
        in_play=_table_in_play(),
        has_camera=camera is not None,
        camera_id=request.args.get("camera"),
        needs_set_up=bool(camera and not (camera.setup and camera.setup.knows_sizes)),
    )


@blueprint.get(_API)
def status() -> Response:
    """Gives `examples`, `corrections`, and `learnt` with `held_aside`, `right_before` and `right_after`."""
    return jsonify(_status())


class Look(RequestBody):
    """Without the files, the server's camera and its set-up are used."""

    step: Unparsed
    colours: OptionalText = None
    picture: OptionalFile = None
    calibration: OptionalFile = None

    def setup(self) -> Setup:
        if self.calibration:
            return Setup.parse(self.calibration.read())
        camera = _camera()
        if not (setup := camera.setup if camera else load_setup(services().store.folder)) or not setup.knows_sizes:
            raise InputError("Learning needs a calibrated camera; set up the camera first, or give a calibration file.")
        return setup

    def taken(self) -> Picture | bytes:
        if self.picture:
            return self.picture.stream.read()
        if not (camera := _camera()):
            raise InputError("This server has no camera; choose a picture of the table, and send it as “picture”.")
        return camera.picture(still=True)


@blueprint.post(f"{_API}/look")
def look(*, asked: Look) -> Response:
    """Takes the examples of `step`, from 1, for `colours`, such as `red,green`."""
    colours = _colours([asked.colours] if asked.colours else [])
    count = len(guide.steps(colours))
    step = str(asked.step)
    if step not in map(str, range(1, count + 1)):
        raise InputError(f"Make step a whole number from 1 to {count}.")
    access.count_work()
    _learner().lay_out(int(step), colours, asked.setup(), asked.taken())
    return jsonify(examples=_learner().laid_out(int(step)))


@blueprint.get(f"{_API}/examples/<name>.jpg")
def photo(name: str) -> Response:
    """One example, as it was laid out."""
    return Response(_learner().photo(name), mimetype="image/jpeg")


@blueprint.post(f"{_API}/remove")
def remove(*, name: Text) -> None:
    """Leaves an example out."""
    _learner().folder.remove(name)


@blueprint.post(f"{_API}/refit")
def refit() -> Response:
    """Learns, and gives `kept` and the scores."""
    access.count_work()
    outcome = _learner().learn()
    return jsonify(kept=outcome.is_better, **_scores(outcome))


@blueprint.post(f"{_API}/reset")
def reset() -> None:
    """Forgets all of it."""
    _learner().reset()


@blueprint.get(f"{_API}/examples.zip")
def export() -> Response:
    """The examples, as a labelled folder."""
    examples = _learner().examples()
    content = io.BytesIO()
    if not examples:
        raise NotFound("There are no examples yet; lay out your pieces, or finish a round in which you corrected some.")
    with ZipFile(content, "w") as archive:
        # A correction's own name holds its table's join code.
        for number, example in enumerate(examples.values(), 1):
            for name, data in example.files(f"{number:03}").items():
                archive.writestr(ZipInfo(f"zendo-examples/{name}"), data)
    content.seek(0)
    return send_file(content, "application/zip", as_attachment=True, download_name="zendo-examples.zip")
