"""The agent programs, behind one seam. Nothing above this package knows a vendor."""
