"""The HTTP routes and the socket: authorise, parse, make one call, reply."""
