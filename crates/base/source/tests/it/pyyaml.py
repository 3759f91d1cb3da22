"""Reads a JSON list of YAML texts, and prints what PyYAML makes of each."""

import json
import math
import sys

import yaml


def is_json(value):
    if isinstance(value, dict):
        return all(isinstance(key, str) and is_json(item) for key, item in value.items())
    if isinstance(value, list):
        return all(map(is_json, value))
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int):
        return -(2**63) <= value < 2**64
    if isinstance(value, str):
        return not any("\ud800" <= letter <= "\udfff" for letter in value)
    return value is None


def read(text):
    try:
        value = yaml.safe_load(text)
        return [value] if is_json(value) else "no JSON"
    except (yaml.scanner.ScannerError, yaml.parser.ParserError, yaml.composer.ComposerError):
        return "no YAML"
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):
        return "no JSON"


json.dump([read(text) for text in json.load(sys.stdin.buffer)], sys.stdout)
