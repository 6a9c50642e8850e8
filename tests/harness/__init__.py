"""What the tests drive: real Jupyter servers, their HTTP API and the panel in a browser."""
