"""What happens with no message from a person: titles, the sweep and routines."""
