"""`jupyter paddock demo`: the real product in a made-up project, with a scripted model."""
