"""From what a run recorded to what is said of it. `verdict.diagnose` is the way in."""
