"""Writing XML elements whose attributes are numbers and vectors."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    """Append a child element. Attributes that are None are left out."""
    given = {name: _text(value) for name, value in attributes.items() if value is not None}
    return ElementTree.SubElement(parent, tag, given)


def document(root: Element) -> str:
    """Return the indented text of a tree."""
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return " ".join(f"{number:.10g}" for number in np.ravel(np.asarray(value)))
