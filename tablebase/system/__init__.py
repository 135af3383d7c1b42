"""Every call that depends on the operating system: limits, locks, processes and streams."""
