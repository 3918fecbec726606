"""Refusals. Pages, routes, tools and commands each show them in their own way."""


class Refusal(Exception):
    status = 400
    title = "Invalid request"
    # Read by a background job that fails with this error:
    retry_after: float = 0  # Seconds.
    is_final = False

    def __init__(self, detail: str, **extra: object) -> None:
        super().__init__(detail)
        self.extra = extra


class Invalid(Refusal):
    pass


class Forbidden(Refusal):
    status = 403
    title = "Forbidden"


class NeedsReview(Forbidden):
    """The caller may ask for this change, but not make it."""


class NotFound(Refusal):
    """Also what a caller gets for something that it may not see."""

    status = 404
    title = "not found"


class Conflict(Refusal):
    status = 409
    title = "Conflict"


class Unprocessable(Refusal):
    status = 422
    title = "Unprocessable"


class TooMany(Refusal):
    status = 429
    title = "Too many requests"


class Unavailable(Refusal):
    status = 503
    title = "Unavailable"


class TooLarge(Refusal):
    status = 413
    title = "Too large"


class Unauthorized(Refusal):
    status = 401
    title = "Unauthorized"
