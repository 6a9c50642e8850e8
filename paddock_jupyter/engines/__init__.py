"""The agent programs, behind one interface. No other package knows a vendor's types."""
