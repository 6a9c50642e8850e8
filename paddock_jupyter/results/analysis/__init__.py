"""Works out what code reads and changes. Nothing here runs code or touches a file."""
