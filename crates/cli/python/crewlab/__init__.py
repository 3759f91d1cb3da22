"""Nodes and monitors written as ordinary classes, which answer crewlab's wire or run for real."""

from crewlab import _launch  # noqa: F401
from crewlab._errors import Refused
from crewlab._maelstrom import run_node
from crewlab._parts import Monitor, Node
from crewlab._system import System
from crewlab._wire import serve

__all__ = ["Monitor", "Node", "Refused", "System", "run_node", "serve"]
