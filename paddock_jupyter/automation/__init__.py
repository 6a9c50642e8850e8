"""Work that starts without a message from a person: titles, the sweep and routines."""
