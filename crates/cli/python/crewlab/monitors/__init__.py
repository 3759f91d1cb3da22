"""Ready-made monitors, and a client to go with them.

Each monitor watches facts by name, and demands that some run announce one: a misspelt name leaves
the result undecided, and never proved.
"""

from crewlab.monitors._client import CALL, RETURN, Client
from crewlab.monitors._counting import Agreement, Answered, AtMostOnce, ExactlyOnce
from crewlab.monitors._linearizable import Linearizable, Register, Sequential

__all__ = [
    "CALL",
    "RETURN",
    "Agreement",
    "Answered",
    "AtMostOnce",
    "Client",
    "ExactlyOnce",
    "Linearizable",
    "Register",
    "Sequential",
]
