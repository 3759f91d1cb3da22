"""Answers one line of the wire."""

from __future__ import annotations

import json
from json.encoder import encode_basestring as quote

from crewlab._errors import Refused, describe
from crewlab._program import Program, Request
from crewlab._step import Cut, Step


def answer(program: Program, request: Request) -> str:
    """The line that answers `request`."""
    if request["op"] == "describe":
        return json.dumps(program.description())
    program.reader.has_met_order = False
    steps = list(program.each_way(request))
    if program.reader.has_met_order:
        _check_order(program, request, steps)
    if len(steps) == 1:
        return _reply(steps[0])
    return f'{{"either":[{",".join(map(_reply, steps))}]}}'


def _reply(step: Step) -> str:
    if step.bound is not None:
        return f'{{"bound":{quote(step.bound)}}}'
    if step.error is not None:
        return f'{{"error":{quote(describe(step.error))}}}'
    text = f'{{"state":{step.state}'
    if step.effects:
        sent = [f'{{"dest":{quote(dest)},"body":{body}}}' for dest, body in step.sent]
        text += _effects(step, sent, step.so_far())
        if step.cuts:
            cuts = [f"{{{_effects(step, sent, cut)[1:]}}}" for cut in step.cuts]
            text += f',"cuts":[{",".join(cuts)}]'
    if step.cancelled:
        text += f',"cancel":[{",".join(map(quote, step.cancelled))}]'
    if step.timers:
        text += f',"set":[{",".join(map(quote, step.timers))}]'
    if step.failure is not None:
        text += f',"fail":{quote(step.failure)}'
    if step.owes:
        text += f',"owes":{json.dumps(step.owes[0])}'
    if step.seen:
        text += f',"seen":[{",".join(map(quote, step.seen))}]'
    return text + "}"


def _effects(step: Step, sent: list[str], cut: Cut) -> str:
    """The fields for what is done by `cut`, each after a comma."""
    text = "" if cut.stored is None else f',"disk":{cut.stored}'
    if cut.sent:
        text += f',"send":[{",".join(sent[: cut.sent])}]'
    if cut.announced:
        text += f',"facts":[{",".join(step.facts[: cut.announced])}]'
    return text


def _check_order(program: Program, request: Request, steps: list[Step]) -> None:
    """Equal dicts are one state, whatever their order. So a handler must not depend on that order."""

    def gist(step: Step) -> object:
        if step.bound is not None or step.error is not None or step.failure is not None:
            return step.bound is None, step.error is None
        sent = sorted(step.sent, key=lambda message: message[0] if program.system.fifo else message)
        names = map(frozenset, (step.timers, step.cancelled, step.seen))
        return step.state, step.stored, (*sent,), (*step.facts,), None in step.owes, *names

    program.reader.is_backwards = True
    try:
        backwards = set(map(gist, program.each_way(request)))
    finally:
        program.reader.is_backwards = False
    forwards = set(map(gist, steps))
    # A handler that differs even from itself is impure, which crewlab says better.
    if backwards != forwards and forwards == set(map(gist, program.each_way(request))):
        raise Refused(
            f"what `{request['who']}` does depends on the order of a dict in its fields or on its "
            "disk, and that order is not kept. Loop over `sorted(...)`, or use an OrderedDict"
        )
