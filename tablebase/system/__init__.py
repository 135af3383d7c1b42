"""What the operating system offers: cores, memory, threads, signals, files and the terminal."""
