"""Why a notebook or its kernel cannot do what was asked."""

from paddock_jupyter.protocol.errors import ConflictError


class NotebookError(ConflictError):
    """Its message names the cause and the remedy, and suits both an agent and a user."""
