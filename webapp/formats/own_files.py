"""Knows Twinsift's log by its start, for any kind, so that it is never taken for input."""

import re

_LOG = re.compile(r'\s*\{\s*"format":\s*\d+,\s*"kind"')


def is_log(head: str) -> bool:
    return bool(_LOG.match(head))
