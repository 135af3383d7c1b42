"""Every call that depends on the operating system: memory, cores, locks and the terminal."""
