"""Edits the preprocessor's line markers."""

import re

_NESTING_FLAG = re.compile(r'^(# \d+ ".*") [12]\b', re.MULTILINE)


def without_nesting(preprocessed: str) -> str:
    """For text that is put together from pieces, whose files are not entered and left in order."""
    return _NESTING_FLAG.sub(r"\1", preprocessed)
