"""Lets hollow pieces fall until they are at rest, with MuJoCo."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from koan.solid import FACES, STACK_STEP_MM, Pose, Solid, local_vertices
from koan.words import Size

# The engine is tuned for things of a few decimetres. Where a thing comes to rest does not depend on its scale.
_UNITS_PER_MM = 0.01
_STEP_S, _STEPS_PER_CHECK, _MOST_CHECKS = 0.004, 50, 14
_STILL = 0.02


def _walls(size: Size) -> str:
    """Four convex meshes, each between an outer face and that of the hollow."""
    outer = local_vertices(size)
    inner = outer * (1 - STACK_STEP_MM / size.height_mm)
    corners = (np.vstack([outer[face], inner[face]]).ravel() * _UNITS_PER_MM for face in FACES)
    return "".join(f'<mesh name="{size}{i}" vertex="{" ".join(map(str, each))}"/>' for i, each in enumerate(corners))


@cache
def _model(sizes: tuple[Size, ...]) -> Any:
    geoms = ("".join(f'<geom type="mesh" mesh="{size}{i}"/>' for i in range(len(FACES))) for size in sizes)
    bodies = "".join(f"<body><freejoint/>{each}</body>" for each in geoms)
    # The thick air stands for the hand that lets a piece down gently.
    return mujoco.MjModel.from_xml_string(
        f"""<mujoco><option timestep="{_STEP_S}" cone="elliptic" impratio="10" viscosity="1.5"
        integrator="implicitfast"><flag multiccd="enable"/></option>
        <default><geom solref="0.01 1" solimp="0.97 0.99 0.001"/></default>
        <asset>{"".join(map(_walls, Size))}</asset>
        <worldbody><geom type="plane" size="0 0 1"/>{bodies}</worldbody></mujoco>"""
    )


def settle(solids: Sequence[Solid], friction: float) -> list[Solid] | None:
    """The pieces where they come to rest once let go, or None if they are still moving after a while."""
    model = _model(tuple(solid.size for solid in solids))
    model.geom_friction[:, 0] = friction
    data = mujoco.MjData(model)
    poses = data.qpos.reshape(-1, 7)
    poses[:, :3] = [solid.base * _UNITS_PER_MM for solid in solids]
    poses[:, [4, 5, 6, 3]] = Rotation.from_matrix([solid.rotation for solid in solids]).as_quat()
    for _ in range(_MOST_CHECKS):
        mujoco.mj_step(model, data, _STEPS_PER_CHECK)
        if np.abs(data.qvel).max() < _STILL:
            rotations = Rotation.from_quat(poses[:, [4, 5, 6, 3]]).as_matrix()
            return [
                replace(solid, pose=Pose.of(place / _UNITS_PER_MM, rotation))
                for solid, place, rotation in zip(solids, poses[:, :3], rotations, strict=True)
            ]
    return None
