"""The package's errors, apart so that catching them imports nothing heavy."""


class ResultsError(ValueError):
    """Results that cannot be read, drawn or written. The message names the place and the cause."""


class ResultsWarning(UserWarning):
    """A file of the results is not as it was written, so what is read from it may mislead."""


class NothingToPlotError(ResultsError):
    """The results lack what a figure shows. A report leaves such a figure out."""
