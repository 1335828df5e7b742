"""Attitudes of many robots at once. Quaternions are (w, x, y, z), body to world."""

import numpy as np

from stoch_description.arrays import Floats

_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3)


def _quadratic_form() -> Floats:
    """R = (w² - v·v) I + 2 v vᵀ + 2 w [v]×, as a linear map from the products q qᵀ."""
    eye = np.eye(3)
    form = np.zeros((4, 4, 3, 3))
    form[0, 0] = eye
    form[0, 1:] = -2 * _CROSS.reshape(3, 3, 3)
    form[1:, 1:] = 2 * np.einsum("ai,bj->abij", eye, eye) - np.einsum("ab,ij->abij", eye, eye)
    return form.reshape(16, 9)


_ROTATION = _quadratic_form()


def matrix(quaternion: Floats) -> Floats:
    """Return the rotation matrices, (..., 3, 3). Their last row is "up" in the body's axes."""
    lead = quaternion.shape[:-1]
    products = quaternion[..., :, None] * quaternion[..., None, :]
    return (products.reshape(*lead, 16) @ _ROTATION).reshape(*lead, 3, 3)


def from_roll_pitch_yaw(roll: float, pitch: float, yaw: float) -> Floats:
    """Return the rotation matrix of turns about the fixed x, y and z axes, as in URDF."""
    halves = np.array([roll, pitch, yaw]) / 2
    x, y, z = matrix(np.column_stack([np.cos(halves), np.diag(np.sin(halves))]))
    return z @ y @ x


def cross(a: Floats, b: Floats) -> Floats:
    """Return `np.cross`, at a tenth of its cost for one robot."""
    products = a[..., :, None] * b[..., None, :]
    return products.reshape(*products.shape[:-2], 9) @ _CROSS


def to_world(rotation: Floats, vector: Floats) -> Floats:
    """Return body-frame vectors, (..., 3), in the world's axes."""
    return (rotation @ vector[..., None])[..., 0]


def to_body(rotation: Floats, vector: Floats) -> Floats:
    """Return world-frame vectors, (..., 3), in the body's axes."""
    return (vector[..., None, :] @ rotation)[..., 0, :]


def roll_pitch(up: Floats) -> tuple[Floats, Floats]:
    """Return roll and pitch from "up" in the body's axes. Positive pitch is nose down (REP 103)."""
    x, y, z = up[..., 0], up[..., 1], up[..., 2]
    return np.arctan2(y, z), np.arctan2(-x, np.hypot(y, z))


def compute_tilt(x: Floats, y: Floats) -> Floats:
    """Return the angle from upright, given a unit quaternion's x and y."""
    return 2 * np.arcsin(np.minimum(np.hypot(x, y), 1.0))


def heading(rotation: Floats) -> Floats:
    """Return the direction of the body's x axis, seen from above."""
    return np.arctan2(rotation[..., 1, 0], rotation[..., 0, 0])


def wrap(angle: Floats) -> Floats:
    """Return the same angle in [-π, π)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi
