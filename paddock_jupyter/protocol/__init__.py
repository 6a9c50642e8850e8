"""What crosses the wire. The TypeScript types are generated from these models."""
