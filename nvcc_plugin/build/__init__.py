"""What both targets need to build: flags, dependencies, diagnostics and the choice of `main`."""
