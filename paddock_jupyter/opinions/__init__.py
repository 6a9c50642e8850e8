"""Second opinions: another engine or model reviews a finished turn, in a hidden read-only chat."""
