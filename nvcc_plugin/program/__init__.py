"""One run of a built program: starting it, its output, and the events that it records."""
