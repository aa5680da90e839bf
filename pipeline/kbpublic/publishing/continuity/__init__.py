"""Where publishing stands between runs: the card, the resume state and the event log."""
