"""The only code that runs the git program. Everything here blocks."""
