"""The data folder: its layout, its database and its locks."""
