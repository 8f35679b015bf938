"""The one error that bad input raises. It imports nothing, so every layer may use it."""


class InputError(ValueError):
    """Bad text, a bad option or a bad file. The message names the cause.

    `reason` and `details` let the dashboard say the same in another language.
    """

    def __init__(self, message: str, reason: str = "", **details: object) -> None:
        super().__init__(message)
        self.reason = reason
        self.details = details
