"""What a planted bug consists of."""

from dataclasses import replace

from packages import Edit


class Bug:
    def __init__(self, number: int, name: str, witness: bytes, *edits: Edit) -> None:
        self.number, self.name, self.witness = number, name, witness
        self.edits = [replace(edit, new=edit.new.replace("BUG", str(number))) for edit in edits]


def probe(file: str, after: str, expression: str, a: str, b: str = "0", c: str = "0") -> Edit:
    """Hands the values to planted() just before the expression."""
    return Edit(file, after, expression, f"planted(BUG, {a}, {b}, {c}), OLD")
