"""Disks that are small or read-only, each in a namespace of the command that is run on it."""

_UNSHARE = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]


def on_small_disk(folder, megabytes):
    """The words that go before a command."""
    folder.mkdir(parents=True, exist_ok=True)
    return [*_UNSHARE, f'mount -t tmpfs -o size={megabytes}m none "$0"; exec "$@"', str(folder)]


def on_read_only_disk(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return [*_UNSHARE, 'mount -o bind,ro "$0" "$0"; exec "$@"', str(folder)]
