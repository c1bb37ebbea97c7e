"""A rule as it is reported."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToldRule:
    """It applies in so many `words`. In its `exceptions`, the data have something else."""

    text: str
    words: int
    example: str
    exception_count: int
    exceptions: tuple[str, ...]

    @property
    def remark(self) -> str:
        words = f"{self.words:,} word{'s' if self.words != 1 else ''}, as in {self.example}"
        if not self.exceptions:
            return words
        more = self.exception_count - len(self.exceptions)
        return f"{words}; but {', '.join(self.exceptions)}" + (
            f" and {more:,} more" if more else ""
        )
