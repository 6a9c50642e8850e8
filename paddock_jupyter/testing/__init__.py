"""The scripted model, for the tests and the demo."""
