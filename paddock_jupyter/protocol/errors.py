"""The errors that requests end with. Each has an HTTP status and a message for the user."""


class PaddockError(Exception):
    status = 500


class BadInputError(PaddockError):
    status = 400


class ForbiddenError(PaddockError):
    status = 403


class NotFoundError(PaddockError):
    status = 404


class ConflictError(PaddockError):
    status = 409


class TooLargeError(PaddockError):
    status = 413


class UnavailableError(PaddockError):
    status = 503


class LimitError(PaddockError):
    status = 429
